#include "io/import/signal_table.hpp"

#include <gtest/gtest.h>

namespace yeecho::importing {
namespace {

Recording recording_of(const std::string& text) {
  return parse_signal_table({"chirps.csv", text}).recording;
}

TEST(SignalTable, ReadsTablesAsPeopleSaveThem) {
  for (const char* text :
       {"chirp,time [s],frequency "
        "[Hz],I,Q\n1,0,50e9,0.5,-1\n1,1,51e9,2,3\n2,2,50e9,4,5\n2,3,51e9,6,7\n",
        "Shot 4711\r\n\r\nF (GHz);i;q\r\n50;0,5;-1\r\n51;2;3\r\n;;\r\n50;4;5\r\n51;6;7\r\n",
        "# Q I freq\n# mV mV MHz\n-1000 500 50000\n3000 2000 51000\n5000 4000 50000\n7000 6000 "
        "51000\n",
        "chirp,f [GHz],I,Q\n1,50,0.5,-1\n1,51,2,3\nchirp,f [GHz],I,Q\n1,50,4,5\n1,51,6,7\n",
        "Sweep\tfrequency_GHz\tRe\tIm\n7\t50\t0.5\t-1\n3\t50\t4\t5\n7\t51\t2\t3\n3\t51\t6\t7\n"}) {
    const Recording recording = recording_of(text);
    ASSERT_EQ(recording.chirps.size(), 2) << text;
    EXPECT_EQ(recording.chirps[1].frequency, (std::vector{50e9, 51e9})) << text;
    EXPECT_EQ(recording.chirps[0].iq, (std::vector<Complex>{{0.5, -1}, {2, 3}})) << text;
    EXPECT_EQ(recording.chirps[1].iq, (std::vector<Complex>{{4, 5}, {6, 7}})) << text;
  }
}

TEST(SignalTable, TakesASingleDetectorAndChirpsThatRiseAndFall) {
  const Recording recording =
      recording_of("f [GHz], I\n50, 1\n51, 2\n52, 3\n52, 4\n51, 5\n50, 6\n");
  ASSERT_EQ(recording.chirps.size(), 2);
  EXPECT_EQ(recording.chirps[1].iq, (std::vector<Complex>{4, 5, 6}));
  const Recording shared = recording_of("f [GHz], I\n50, 1\n51, 2\n52, 3\n51, 5\n50, 6\n");
  ASSERT_EQ(shared.chirps.size(), 2);
  EXPECT_EQ(shared.chirps[0].iq, (std::vector<Complex>{1, 2, 3}));
  EXPECT_EQ(shared.chirps[1].iq, (std::vector<Complex>{3, 5, 6}));
  EXPECT_EQ(recording_of("f [GHz], I\n50, 1\n51, 2\n51, 3\n52, 5\n").chirps.size(), 1);
}

TEST(SignalTable, NamesWhatIsWrong) {
  for (const auto& [text, saying] : std::vector<std::pair<std::string, std::string>>{
           {"frequency, I\n50, 1\n", "never guessed"},
           {"f [GHz], I [mV], Q [V]\n50, 1, 1\n", "different units"},
           {"f [GHz], I, Q\n50, 1, 1\n51, 1, nan\n", "line 3"},
           {"f [GHz], I, Q\n", "no rows"},
           {"f [GHz], amplitude\n50, 1\n", "no header"}}) {
    std::string message;
    try {
      std::ignore = recording_of(text);
    } catch (const InputError& error) {
      message = error.what();
    }
    EXPECT_NE(message.find(saying), std::string::npos) << message;
  }
}

}  // namespace
}  // namespace yeecho::importing
