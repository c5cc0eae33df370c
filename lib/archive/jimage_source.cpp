#include "archive/jimage_source.hpp"

#include <algorithm>
#include <array>

#include "archive/file.hpp"
#include "archive/jimage_compression.hpp"
#include "archive/jimage_index.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace jscan::archive {
namespace {

constexpr std::size_t kMaxPackageSize = 1024;

// The other records are the image's own directories, and classes that only `--enable-preview` loads.
bool is_resource(const JimageName& name) {
  return !name.module.empty() && name.module != "modules" && name.module != "packages" &&
         !name.parent.starts_with("META-INF/preview");
}

bool is_class(const JimageName& name) { return name.extension == "class" && is_resource(name); }

// Only reading throws. A slot with a damaged location counts as a class, so that reading it reports the damage.
class JimageSource final : public ClassSource {
 public:
  JimageSource(Origin origin, Blob content, std::unique_ptr<const File> file = nullptr)
      : origin_(std::move(origin)), content_(std::move(content)), index_(content_.bytes), file_(std::move(file)) {}

  const std::string& location() const override { return origin_.location; }
  const std::string& file() const override { return origin_.file; }

  std::string location_of(ClassEntry entry) const override {
    const std::string_view module = module_of(entry);
    return origin_.location + "!/" + (module.empty() ? "" : to_utf8(module) + '/') + path_of(entry);
  }

  std::string path_of(ClassEntry entry) const override {
    const auto found = sound_location(entry.index);
    return found ? to_utf8(found->name.path()) : "entry " + std::to_string(entry.index);
  }

  // In the order of their data, which is that of modules and names.
  std::vector<ClassEntry> entries() const override {
    std::vector<std::pair<std::uint64_t, std::size_t>> slots;
    for (std::size_t slot = 0; slot < index_.slot_count(); ++slot) {
      const auto found = sound_location(slot);
      if (!found || is_class(found->name)) slots.emplace_back(found ? found->offset : 0, slot);
    }
    std::sort(slots.begin(), slots.end());
    std::vector<ClassEntry> result;
    result.reserve(slots.size());
    for (const auto& [offset, slot] : slots) result.push_back({slot});
    return result;
  }

  // The hash needs the module. `/packages/java.lang` lists the candidates, as pairs of flags and a string offset.
  std::optional<ClassEntry> find(std::string_view internal_name, int /*release*/) const override {
    const std::string_view package = parent_of(internal_name);
    if (package.size() > kMaxPackageSize) return std::nullopt;
    std::array<char, kMaxPackageSize> dotted;
    std::replace_copy(package.begin(), package.end(), dotted.begin(), '/', '.');
    try {
      const auto listing = index_.find({"/packages/", {dotted.data(), package.size()}});
      if (!listing) return std::nullopt;
      for (Cursor pairs(index_.data(index_.location(*listing)), index_.byte_order()); !pairs.rest().empty();) {
        pairs.take(4);
        const std::string_view module = index_.string(pairs.number(4));
        if (const auto slot = index_.find({"/", module, "/", internal_name, kClassSuffix})) return ClassEntry{*slot};
      }
      return std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  Bytes read(ClassEntry entry, Arena& arena) const override {
    const JimageLocation location = index_.location(entry.index);
    const Bytes bytes = read_jimage_resource(index_, location, arena);
    if (!file_ || location.packed_size != 0) return bytes;
    return file_->read(static_cast<std::size_t>(bytes.data() - content_.bytes.data()), bytes.size(), arena);
  }

  std::vector<std::string> resources(std::string_view prefix) const override {
    std::vector<std::string> paths;
    for_each_resource([&](const JimageLocation& found) {
      if (is_class(found.name)) return;
      if (std::string path = to_utf8(found.name.path()); path.starts_with(prefix)) paths.push_back(std::move(path));
    });
    sort_and_drop_repeats(paths);
    return paths;
  }

  std::optional<std::string> read_resource(std::string_view path) const override {
    std::optional<JimageLocation> last;
    for_each_resource([&](const JimageLocation& found) {
      if (!is_class(found.name) && to_utf8(found.name.path()) == path) last = found;
    });
    if (!last) return std::nullopt;
    Arena arena;
    return std::string(as_text(read_jimage_resource(index_, *last, arena)));
  }

  void release_pages() const override { release_pages_of(content_); }

  std::vector<std::string> modules() const override {
    std::vector<std::string> names;
    for_each_resource([&](const JimageLocation& found) {
      if (found.name.parent.empty() && found.name.base == "module-info") names.emplace_back(found.name.module);
    });
    sort_and_drop_repeats(names);
    return names;
  }

  std::string_view module_of(ClassEntry entry) const override {
    const auto found = sound_location(entry.index);
    return found ? found->name.module : std::string_view();
  }

  std::optional<ClassEntry> find_module_info(std::string_view module) const override {
    try {
      if (const auto slot = index_.find({"/", module, "/module-info.class"})) return ClassEntry{*slot};
      return std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  // Names count, since slots can share them. An entry that `read` refuses outright costs no more than that.
  void charge(Allowance& allowance) const {
    for_each_resource([&](const JimageLocation& found) {
      allowance.spend(found.name.module.size() + found.name.parent.size() + found.name.base.size());
      if (is_class(found.name) && found.size <= kMaxEntrySize && found.packed_size <= content_.bytes.size()) {
        allowance.spend(std::max(found.size, found.packed_size));
      }
    });
  }

 private:
  std::optional<JimageLocation> sound_location(std::size_t slot) const {
    try {
      return index_.location(slot);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  template <class Visit>
  void for_each_resource(const Visit& visit) const {
    for (std::size_t slot = 0; slot < index_.slot_count(); ++slot) {
      if (const auto found = sound_location(slot); found && is_resource(found->name)) visit(*found);
    }
  }

  Origin origin_;
  Blob content_;
  JimageIndex index_;
  // Touching a mapped class makes its neighbours resident too, so scattered classes are read from here.
  std::unique_ptr<const File> file_;
};

}  // namespace

std::shared_ptr<const ClassSource> open_library_jimage(const std::string& path) {
  auto file = std::make_unique<const File>(path);
  Blob content = file->map();
  return std::make_shared<JimageSource>(Origin{path, path}, std::move(content), std::move(file));
}

std::shared_ptr<const ClassSource> open_jimage(Origin origin, Blob content, Allowance& allowance) {
  auto source = std::make_shared<JimageSource>(std::move(origin), std::move(content));
  source->charge(allowance);
  return source;
}

}  // namespace jscan::archive
