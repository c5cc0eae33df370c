// What a program that links jscan relies on.
#include <malloc.h>

#include <future>
#include <iterator>

#include <catch2/catch.hpp>

#include <jscan/dependencies.hpp>
#include <jscan/detector.hpp>
#include <jscan/report.hpp>
#include <jscan/user_rules.hpp>

#include "support/harness.hpp"

namespace jscan::test {
namespace {

constexpr const char* kSource = R"(
class Orders {
  @interface SuppressFBWarnings { String[] value(); }
  int shown() { String name = null; return name.length(); }
  @SuppressFBWarnings("NP_ALWAYS_NULL") int hidden() { String name = null; return name.length(); }
})";

constexpr RuleId kEveryClass{"ACME_EVERY_CLASS"};

ScanOptions options_with(unsigned threads) {
  static const TempFolder folder;
  static const std::string classes = compile_java(folder, {{"Orders.java", kSource}});
  return {{.inputs = {classes}, .jdk_home = java_home(), .threads = threads}};
}

std::vector<int> lines_of(const ScanResult& result, std::string_view id) {
  std::vector<int> lines;
  for (const Finding& finding : result.findings) {
    if (finding.rule->id == id) lines.push_back(finding.location.line);
  }
  return lines;
}

void report_class(const Class& type, Context& context) { context.report(kEveryClass, type); }

void subscribe(Registry& registry) { registry.detector({kEveryClass}).on(report_class); }

std::size_t bytes_in_heap() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

std::size_t mapped_pages() { return std::stoul(read_file("/proc/self/statm")); }

std::ptrdiff_t open_files() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

TEST_CASE("find_bugs leaves out what an annotation hides", "[library]") {
  CHECK(lines_of(scan(options_with(1)), "NP_ALWAYS_NULL") == std::vector{4, 5});
  CHECK(lines_of(find_bugs(options_with(1)), "NP_ALWAYS_NULL") == std::vector{4});
}

TEST_CASE("a scan can be cancelled in each phase", "[library]") {
  const std::string phase = GENERATE("read", "lift", "detect");
  std::stop_source source;
  ScanOptions options = options_with(1);
  options.stop = source.get_token();
  options.on_progress = [&](const Progress& progress) {
    if (progress.phase == phase) source.request_stop();
  };
  if (phase == "read") source.request_stop();
  CHECK_THROWS_AS(find_bugs(options), Cancelled);
}

TEST_CASE("the linkage functions read from memory and can be cancelled too", "[library]") {
  ScanOptions options = options_with(1);
  const std::string bytes = read_file(std::exchange(options.inputs, {}).at(0) + "/Orders.class");
  options.in_memory = {{"Orders.class", {bytes.begin(), bytes.end()}}};
  CHECK(check_linkage(options).class_count == 1);
  CHECK(find_dependencies(options).missing_classes == std::vector<std::string>{"Orders$SuppressFBWarnings"});

  const std::stop_source source;
  options.stop = source.get_token();
  source.request_stop();
  CHECK_THROWS_AS(check_linkage(options), Cancelled);
  CHECK_THROWS_AS(find_dependencies(options), Cancelled);
}

TEST_CASE("scans that run at once share users' rules and nothing else", "[library]") {
  const auto rules = std::make_shared<UserRules>();
  rules->add_rule({.id = kEveryClass.text(), .message = "a class"});
  rules->add_detectors(subscribe);
  const ScanOptions plain = options_with(2);
  ScanOptions extended = plain;
  extended.user_rules = rules;

  const auto text_of = [](const ScanOptions& options) { return report(find_bugs(options)); };
  const std::array<std::string, 2> alone{text_of(plain), text_of(extended)};
  CHECK_THAT(alone[0], !Catch::Contains("ACME_EVERY_CLASS"));
  CHECK_THAT(alone[1], Catch::Contains("ACME_EVERY_CLASS"));
  std::vector<std::future<std::string>> texts(16);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i] = std::async(std::launch::async, text_of, i % 2 == 0 ? plain : extended);
  }
  for (std::size_t i = 0; i < texts.size(); ++i) CHECK(texts[i].get() == alone.at(i % 2));
}

TEST_CASE("a rule and its detector need each other", "[library]") {
  const auto rules = std::make_shared<UserRules>();
  ScanOptions options = options_with(1);
  options.user_rules = rules;
  SECTION("no rule") {
    rules->add_detectors(subscribe);
    CHECK_THROWS_WITH(scan(options), Catch::Contains("`ACME_EVERY_CLASS`, but no such rule"));
  }
  SECTION("no detector") {
    rules->add_rule({.id = kEveryClass.text(), .message = "a class"});
    CHECK_THROWS_WITH(scan(options), Catch::Contains("`ACME_EVERY_CLASS` has neither"));
  }
}

TEST_CASE("a faulty rule is refused", "[library]") {
  UserRules rules;
  rules.add_rule({.id = "ACME_A", .message = "m"});
  CHECK_THROWS_WITH(rules.add_rule({.id = "ACME_A", .message = "m"}), Catch::Contains("another rule has"));
  CHECK_THROWS_WITH(rules.add_rule({.id = "NP_ALWAYS_NULL", .message = "m"}), Catch::Contains("a built-in rule has"));
  CHECK_THROWS_WITH(rules.add_rule({.id = "ACME_B"}), Catch::Contains("no message"));
  CHECK_THROWS_WITH(rules.add_rule({.id = "A B", .message = "m"}), Catch::Contains("needs an ID"));
  CHECK(rules.rules().size() == 1);
}

TEST_CASE("a thousand scans keep no memory and no file", "[library]") {
  const ScanOptions options = options_with(1);
  const auto findings_in = [&](int scans) {
    std::size_t count = 0;
    for (int i = 0; i < scans; ++i) count += find_bugs(options).findings.size();
    return count;
  };
  const std::size_t in_fifty = findings_in(50);
  const std::ptrdiff_t files = open_files();
  [[maybe_unused]] const std::size_t pages = mapped_pages();
  const std::size_t heap = bytes_in_heap();
  CHECK(findings_in(1000) == 20 * in_fifty);
  CHECK(bytes_in_heap() < heap + 16'000);  // The smallest leak would be 32 bytes a scan.
  CHECK(open_files() == files);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They hold freed memory back.
  CHECK(mapped_pages() < pages + 1000);
#endif
}

}  // namespace
}  // namespace jscan::test
