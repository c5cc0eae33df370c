#include "archive/tree_source.hpp"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cstring>
#include <mutex>
#include <tuple>

#include "archive/class_names.hpp"
#include "support/text.hpp"

namespace jscan::archive {
namespace {

constexpr std::string_view kManifestPath = "META-INF/MANIFEST.MF";
constexpr std::string_view kVersions = "META-INF/versions/";
constexpr int kLowestVariant = 8;
constexpr int kFirstReleaseWithVariants = 9;

// Most look-ups are for a package that a source lacks. This answers them from a few bytes of the name.
class PackageFilter {
 public:
  void add(std::string_view name) { bits_[bit_of(name)] = true; }
  bool may_hold(std::string_view name) const { return bits_[bit_of(name)]; }

 private:
  static constexpr unsigned kHashBits = 13;

  static std::size_t bit_of(std::string_view name) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    // Every modular jar has a class outside any package, so there the class's own name has to tell.
    const std::string_view package = parent_of(name);
    const std::string_view key = package.empty() ? name : package;
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    if (key.size() >= sizeof head) {
      std::memcpy(&head, key.data(), sizeof head);
      std::memcpy(&tail, &key[key.size() - sizeof tail], sizeof tail);
    } else {
      for (const char letter : key) tail = tail << 8U | static_cast<unsigned char>(letter);
    }
    return ((head + key.size()) * kGoldenRatio ^ tail) * kGoldenRatio >> (64 - kHashBits);
  }

  std::bitset<std::size_t{1} << kHashBits> bits_;
};

// A class by its name without `.class`, or another file by its path below the root.
struct Item {
  std::string_view name;
  int release = 0;
  std::uint32_t position = 0;  // In `FileTree::files`.

  auto key() const { return std::tie(name, release); }
};

// Nothing for a path under `META-INF/versions/` that no Java would load.
std::optional<Item> class_item(std::string_view path, std::uint32_t position) {
  path.remove_suffix(kClassSuffix.size());
  if (!path.starts_with(kVersions)) return Item{path, 0, position};
  path.remove_prefix(kVersions.size());
  int release = 0;
  const char* end = std::from_chars(path.data(), path.data() + path.size(), release).ptr;
  const std::string_view rest = path.substr(static_cast<std::size_t>(end - path.data()));
  if (release < kLowestVariant || path.starts_with('0') || !rest.starts_with('/')) return std::nullopt;
  return Item{rest.substr(1), release, position};
}

// Of two with one key, the later stays, as in Java. Sorting, unlike hashing, cannot be slowed by a choice of names.
void sort_and_drop_duplicates(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.key() < b.key(); });
  const auto same = [](const Item& a, const Item& b) { return a.key() == b.key(); };
  items.erase(items.begin(), std::unique(items.rbegin(), items.rend(), same).base());
}

class TreeSource final : public ClassSource {
 public:
  TreeSource(std::shared_ptr<const FileTree> tree, const ClassRoot& root)
      : tree_(std::move(tree)),
        location_(root.path.empty() ? tree_->origin().location : tree_->location_of(parent_of(root.path))),
        root_size_(root.path.size()) {
    const auto& files = tree_->files();
    classes_.reserve(files.size());
    for (std::uint32_t position = 0; position < files.size(); ++position) {
      if (!root.holds(files[position].path)) continue;
      const std::string_view path = files[position].path.substr(root_size_);
      if (!path.ends_with(kClassSuffix)) {
        resources_.push_back({path, 0, position});
      } else if (const auto item = class_item(path, position)) {
        classes_.push_back(*item);
        packages_.add(item->name);
      }
    }
    if (root.is_module) module_ = read_module_name();
  }

  const std::string& location() const override { return location_; }
  const std::string& file() const override { return tree_->origin().file; }
  std::string location_of(ClassEntry entry) const override { return tree_->location_of(file_of(entry).path); }

  std::string path_of(ClassEntry entry) const override {
    std::string_view path = file_of(entry).path.substr(root_size_);
    if (entry.release != 0) path.remove_prefix(path.find('/', kVersions.size()) + 1);
    return std::string(path);
  }

  std::vector<ClassEntry> entries() const override {
    prepare();
    std::vector<ClassEntry> result;
    result.reserve(classes_.size());
    for (const Item& item : classes_) result.push_back({item.position, item.release});
    return result;
  }

  std::optional<ClassEntry> find(std::string_view internal_name, int release) const override {
    // The surrogates of modified UTF-8 start with this byte, and a file's name has four-byte characters for them.
    if (internal_name.find('\xED') != std::string_view::npos) return find_path(to_utf8(internal_name), release);
    return find_path(internal_name, release);
  }

  Bytes read(ClassEntry entry, Arena& arena) const override { return tree_->read(file_of(entry), arena); }

  std::vector<std::string> resources(std::string_view prefix) const override {
    std::vector<std::string> paths;
    for (auto item = first_resource_from(prefix); item != resources_.end() && item->name.starts_with(prefix); ++item) {
      paths.emplace_back(item->name);
    }
    return paths;
  }

  std::optional<std::string> read_resource(std::string_view path) const override {
    const auto item = first_resource_from(path);
    if (item == resources_.end() || item->name != path) return std::nullopt;
    return tree_->read_text(tree_->files()[item->position]);
  }

  Manifest manifest() const override { return Manifest(tree_->find_text(kManifestPath).value_or("")); }

  void release_pages() const override { tree_->release_pages(); }

  std::vector<std::string> modules() const override {
    if (module_.empty()) return {};
    return {module_};
  }

  std::string_view module_of(ClassEntry /*entry*/) const override { return module_; }

  std::optional<ClassEntry> find_module_info(std::string_view module) const override {
    return !module_.empty() && module == module_ ? find_path("module-info", 0) : std::nullopt;
  }

 private:
  const FileTree::File& file_of(ClassEntry entry) const { return tree_->files()[entry.index]; }

  std::optional<ClassEntry> find_path(std::string_view name, int release) const {
    if (!packages_.may_hold(name)) return std::nullopt;
    prepare();
    const Item wanted{name, release < kFirstReleaseWithVariants ? 0 : release};
    const auto after = std::partition_point(classes_.begin(), classes_.end(),
                                            [&](const Item& item) { return item.key() <= wanted.key(); });
    if (after == classes_.begin() || after[-1].name != name) return std::nullopt;
    return ClassEntry{after[-1].position, after[-1].release};
  }

  std::vector<Item>::iterator first_resource_from(std::string_view path) const {
    std::call_once(resources_sorted_, [&] { sort_and_drop_duplicates(resources_); });
    return std::partition_point(resources_.begin(), resources_.end(),
                                [&](const Item& item) { return item.name < path; });
  }

  void prepare() const {
    std::call_once(classes_sorted_, [&] {
      const auto is_variant = [](const Item& item) { return item.release != 0; };
      if (std::any_of(classes_.begin(), classes_.end(), is_variant) && !honours_variants()) {
        std::erase_if(classes_, is_variant);
      }
      sort_and_drop_duplicates(classes_);
    });
  }

  bool honours_variants() const {
    // A build's output folder gets its manifest only when it is packed.
    if (tree_->is_folder()) return true;
    try {
      return manifest().is_multi_release();
    } catch (const InputError&) {
      return true;  // A damaged manifest must not hide classes from the scan.
    }
  }

  // Damage to the descriptor is reported when it is read as a class.
  std::string read_module_name() const {
    const auto descriptor = find_path("module-info", 0);
    if (!descriptor) return {};
    try {
      Arena arena;
      return std::string(declared_module_name(read(*descriptor, arena)));
    } catch (const InputError&) {
      return {};
    }
  }

  PackageFilter packages_;
  std::shared_ptr<const FileTree> tree_;
  std::string location_;
  std::size_t root_size_;
  std::string module_;
  mutable std::once_flag classes_sorted_;
  mutable std::once_flag resources_sorted_;
  mutable std::vector<Item> classes_;
  mutable std::vector<Item> resources_;
};

}  // namespace

bool ClassRoot::holds(std::string_view file) const {
  return file.starts_with(path) && std::none_of(excluded.begin(), excluded.end(),
                                                [&](std::string_view other) { return file.starts_with(other); });
}

std::shared_ptr<const ClassSource> make_tree_source(std::shared_ptr<const FileTree> tree, const ClassRoot& root) {
  return std::make_shared<TreeSource>(std::move(tree), root);
}

}  // namespace jscan::archive
