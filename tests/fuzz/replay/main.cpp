// Stands in for libFuzzer in the usual build: gives a target each file of one folder.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** words) {
  if (count != 2 || std::filesystem::is_empty(words[1])) {
    std::cerr << "give one folder, with at least one input in it\n";
    return 2;
  }
  for (const auto& entry : std::filesystem::directory_iterator(words[1])) {
    std::cerr << entry.path().string() << '\n';
    std::ifstream file(entry.path(), std::ios::binary);
    if (!file) return 2;
    const std::string input(std::istreambuf_iterator<char>{file}, std::istreambuf_iterator<char>{});
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  }
  return 0;
}
