"""What a command prints, by topic."""

from typing import Any


class Summary(dict[str, str]):
    """The text of each topic, such as "cost". `data` holds the numbers, as `--json` gives them."""

    def __init__(self, printed: dict[str, Any]) -> None:
        super().__init__(printed["text"])
        self.data = printed

    def __repr__(self) -> str:
        return "\n".join(
            f"{'' if row else topic:<11}{line}"
            for topic, text in self.items()
            for row, line in enumerate(text.splitlines())
        )
