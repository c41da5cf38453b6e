"""What a command prints, by topic."""

TOPIC_WIDTH = 11  # As in app/cli/console.cpp.


class Summary(dict[str, str]):
    """The text of each topic, such as "cost". It prints as the program does."""

    def __init__(self, printed: str) -> None:
        self._printed, topic = printed.rstrip(), ""
        for line in printed.splitlines():
            topic, text = line[:TOPIC_WIDTH].strip() or topic, line[TOPIC_WIDTH:]
            self[topic] = f"{self[topic]}\n{text}" if topic in self else text

    def __repr__(self) -> str:
        return self._printed
