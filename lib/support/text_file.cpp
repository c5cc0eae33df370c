#include <jscan/text_file.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <jscan/error.hpp>

namespace jscan {

TextFile read_text_file(const std::string& path) {
  constexpr std::size_t kLimit = std::size_t{256} << 20U;
  const bool is_standard_input = path == "-";
  TextFile file{is_standard_input ? "standard input" : path, {}};
  const auto failure = [&] { return UsageError(file.name + ": " + std::generic_category().message(errno)); };
  const auto check_size = [&](std::size_t size) {
    if (size > kLimit) throw UsageError(file.name + ": larger than the limit of 256 MiB");
  };

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      is_standard_input ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status {};
  if (!stream || fstat(fileno(stream.get()), &status) != 0) throw failure();
  check_size(static_cast<std::size_t>(status.st_size));

  file.text.reserve(static_cast<std::size_t>(status.st_size));
  std::array<char, 65536> block;
  std::setvbuf(stream.get(), nullptr, _IONBF, 0);  // A second buffer would only cost each small file a system call.
  while (std::feof(stream.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream.get());
    if (std::ferror(stream.get()) != 0) throw failure();
    file.text.append(block.data(), size);
    check_size(file.text.size());
  }
  if (file.text.starts_with("\xFF\xFE") || file.text.starts_with("\xFE\xFF")) {
    throw UsageError(file.name + ": the file is in UTF-16; save it as UTF-8");
  }
  return file;
}

}  // namespace jscan
