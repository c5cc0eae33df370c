// A program as a JVM would see it: entries, the loaders that search them, and modules.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include <jscan/link.hpp>
#include <jscan/program.hpp>

#include "link/modules.hpp"
#include "program/state.hpp"

namespace jscan::linkage {

struct Realm;

/// One jar or folder of one loader.
struct Entry {
  std::shared_ptr<const ClassSource> source;
  const Realm* realm = nullptr;
  const Module* module = nullptr;  ///< Null on a class path, and for the JDK, which has many.
  bool is_application = false;
  bool is_jdk = false;

  /// `group:artifact:version` if the jar records them, and otherwise empty.
  std::string coordinates() const;
  /// For messages: `lib/core.jar (com.acme:core:1.2)`.
  std::string description() const;
};

/// A class loader.
struct Realm {
  std::string name;  ///< `JDK`, `parent 1`, `application`, or the path of a war.
  const Realm* parent = nullptr;
  bool is_child_first = false;
  bool is_system = false;     ///< The launcher's own, which never looks on its class path for a package of a module.
  bool is_in_server = false;  ///< That of a war or an ear.
  std::vector<const Entry*> entries;
  const Loader* loader = nullptr;

  /// Its entries and those of its parents, in the order in which it searches them.
  std::vector<const Entry*> search_order;
};

/// A file that holds a class.
struct Copy {
  const Entry* entry;
  ClassEntry file;
};

/// Once it is made, any thread may use it.
class Deployment {
 public:
  /// What cannot be opened becomes one of the program's problems. Throws `UsageError`.
  Deployment(const ProgramOptions& options, const Launch& launch);

  const Program& program() const { return *program_; }
  Program::State& state() const { return program_->state(); }
  Workers& workers() const { return *state().workers; }
  /// Throws `Cancelled` once `ProgramOptions::stop` is triggered.
  void check_stop() const {
    if (state().stop.stop_requested()) throw Cancelled();
  }
  const ModuleGraph& modules() const { return modules_; }
  const std::deque<Entry>& entries() const { return entries_; }
  /// The loaders of the inputs, or without any that of the class path.
  std::vector<const Realm*> application_realms() const;
  int jdk_release() const { return jdk_release_; }
  /// Chooses among the variants of a multi-release jar.
  int release() const { return release_; }

  /// `type` was found.
  const Entry& entry_of(const Class& type) const { return *by_source_.at(type.source()); }
  const Module* module_of(const Entry& entry, std::string_view class_name) const;
  const Module* module_of(const Class& type) const { return module_of(entry_of(type), type.name()); }

  /// Would its loader take that class from `entry`? Modules and the JDK have first claim.
  bool admits(const Entry& entry, std::string_view name) const;
  /// The copy that `realm` loads, found without reading it.
  std::optional<Copy> locate(const Realm& realm, std::string_view name) const;
  /// Every copy in reach of `realm`, admitted or not, in the order of the search.
  std::vector<Copy> copies(const Realm& realm, std::string_view name) const;
  /// The name that some entry has for what a person typed: `java.util.Map.Entry`, `java/util/Map$Entry.class`.
  /// Empty if there is none.
  std::string class_meant_by(const Realm& realm, std::string_view typed) const;
  /// Is it part of an API that a server supplies, while the server's jars were not given?
  bool is_left_to_server(const Realm& realm, std::string_view name) const;

 private:
  friend class Assembler;

  std::deque<Entry> entries_;
  std::deque<Realm> realms_;
  tsl::robin_map<const ClassSource*, const Entry*> by_source_;
  ModuleGraph modules_;
  const Realm* class_path_ = nullptr;
  bool has_server_jars_ = false;
  int jdk_release_ = 0;
  int release_ = 0;
  std::unique_ptr<Program> program_;
};

/// One class of an input.
struct ApplicationClass {
  const Entry* entry;
  std::string name;
};

/// Those that `only` selects, in an order that depends only on the input. Throws `UsageError` if it selects none.
std::vector<ApplicationClass> application_classes(const Deployment& deployment, const std::vector<std::string>& only);

}  // namespace jscan::linkage
