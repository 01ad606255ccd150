// libarchive only reads here. We write the files ourselves, so that nothing but plain files and
// folders can come of an archive.
#include "core/formats/Archive.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/formats/Cache.h"

#include <archive.h>
#include <archive_entry.h>
#include <libdeflate.h>

#include <array>
#include <clocale>
#include <cstring>
#include <format>
#include <fstream>

namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace stepwell {
namespace {

constexpr size_t mostMembers = 100'000;
constexpr size_t deepestFolder = 64;
constexpr size_t blockSize = 1 << 16;
constexpr std::string_view gzipMagic = "\x1f\x8b";

class Reader {
public:
  using Support = int (*)(archive *);
  explicit Reader(const fs::path &path,
                  std::initializer_list<Support> supports = {
                      archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                      archive_read_support_filter_xz, archive_read_support_filter_zstd,
                      archive_read_support_format_zip, archive_read_support_format_tar,
                      archive_read_support_format_raw}) {
    for (const Support support : supports)
      support(handle);
    status = archive_read_open_filename(handle, path.c_str(), blockSize);
  }
  Reader(const Reader &) = delete;
  Reader &operator=(const Reader &) = delete;
  ~Reader() {
    archive_read_free(handle);
    uselocale(before);
    if (utf8)
      freelocale(utf8);
  }

  /// False at the end, and on a fault.
  bool next() {
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
      status = archive_read_next_header(handle, &entry);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
  }
  bool ended() const { return status == ARCHIVE_EOF; }
  /// A compressed file that is no archive, and so has one member without a name.
  bool bare() const { return archive_format(handle) == ARCHIVE_FORMAT_RAW; }

  std::string name() const {
    const char *given = archive_entry_pathname(entry);
    std::string name = validUtf8(given ? given : "");
    std::ranges::replace(name, '\\', '/');
    return name;
  }

  std::string fault() const {
    const char *text = archive_error_string(handle);
    return validUtf8(std::string(trimmed(text ? text : "it ends too early")));
  }

  archive *const handle = archive_read_new();
  archive_entry *entry = nullptr;

private:
  // libarchive gives names in the thread's locale, and none that the locale cannot spell.
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before = uselocale(utf8);
  int status = ARCHIVE_OK;
};

bool staysInside(const fs::path &name) {
  return name.is_relative() && std::ranges::count(name, fs::path("..")) == 0 &&
         static_cast<size_t>(std::ranges::distance(name)) <= deepestFolder;
}

/// What macOS adds to an archive.
bool isClutter(const fs::path &name) {
  return std::ranges::count(name, fs::path("__MACOSX")) > 0 || name.filename() == ".DS_Store" ||
         name.filename().string().starts_with("._");
}

Error cannotUnpack(const fs::path &path, std::string_view fault) {
  return {
      std::format("{} cannot be unpacked: {}. Download or copy it again, or unpack it yourself.",
                  path.string(), fault)};
}

/// libarchive skips gzip's checksum. `size` is that of all the members, unpacked.
Status checkGzip(const fs::path &path, size_t size, const Limits &limits) {
  STEPWELL_TRY(packed, readFile(path, limits));
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor *)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const std::unique_ptr<char[]> room(new (std::nothrow) char[size]);
  if (!inflater || !room)
    return cannotUnpack(path, "there is too little memory to verify its checksum");
  size_t used = 0, made = 0;
  for (std::string_view rest = packed; rest.starts_with(gzipMagic); rest.remove_prefix(used))
    if (libdeflate_gzip_decompress_ex(inflater.get(), rest.data(), rest.size(), room.get(), size,
                                      &used, &made) != LIBDEFLATE_SUCCESS)
      return cannotUnpack(path, "it is damaged, since its data do not match its gzip checksum");
  return Done{};
}

/// A tar archive's reader stops at the last member, which may be short of the compressor's
/// checksum.
Status checkCompression(const fs::path &path, const Limits &limits) {
  Reader reader(path, {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                       archive_read_support_filter_xz, archive_read_support_filter_zstd,
                       archive_read_support_format_raw});
  // The filters are counted from the inside, and the last reads the file.
  const int outermost = reader.next() ? archive_filter_count(reader.handle) - 2 : -1;
  if (outermost < 0)
    return Done{};
  std::vector<char> block(blockSize);
  double total = 0;
  while (const la_ssize_t count = archive_read_data(reader.handle, block.data(), block.size())) {
    if (count < 0)
      return cannotUnpack(path, reader.fault());
    total += static_cast<double>(count);
    STEPWELL_CHECK(limits.check(Limit::FileSize, total, path.string() + " unpacks to at least"));
  }
  if (archive_filter_code(reader.handle, outermost) != ARCHIVE_FILTER_GZIP)
    return Done{};
  return checkGzip(path, archive_filter_bytes(reader.handle, outermost), limits);
}

Status unpackInto(const fs::path &path, const fs::path &folder, const Limits &limits) {
  Reader reader(path);
  auto damaged = [&] { return cannotUnpack(path, reader.fault()); };
  const std::string subject = path.string() + " unpacks to at least";
  double written = 0;
  std::vector<char> block(blockSize);
  for (size_t members = 1; reader.next(); ++members) {
    if (reader.bare() && archive_filter_count(reader.handle) < 2)
      return damaged();
    const fs::path name = reader.bare() ? path.stem() : fs::path(reader.name());
    const auto type = archive_entry_filetype(reader.entry);
    if (!staysInside(name) || (type != AE_IFREG && type != AE_IFDIR) ||
        archive_entry_hardlink(reader.entry) != nullptr)
      return Error{std::format("{} holds '{}', which is a link or a device, or leads out of the "
                               "archive. If you trust the archive, unpack it yourself.",
                               path.string(), name.string())};
    if (members > mostMembers)
      return Error{std::format("{} holds more than {} files. Unpack it yourself.", path.string(),
                               mostMembers)};
    const auto declared = static_cast<double>(archive_entry_size(reader.entry));
    STEPWELL_CHECK(limits.check(Limit::FileSize, written + declared, subject));
    if (type == AE_IFDIR || isClutter(name))
      continue;
    std::error_code ignored;
    fs::create_directories((folder / name).parent_path(), ignored);
    std::ofstream file(folder / name, std::ios::binary);
    for (la_ssize_t count = 0;
         file && (count = archive_read_data(reader.handle, block.data(), block.size())) != 0;) {
      if (count < 0)
        return damaged();
      written += static_cast<double>(count);
      STEPWELL_CHECK(limits.check(Limit::FileSize, written, subject));
      file.write(block.data(), count);
    }
    if (!file.flush())
      return Error{std::format("Cannot unpack '{}' from {} into {}: {}.", name.string(),
                               path.string(), folder.string(), std::strerror(errno))};
  }
  return reader.ended() ? checkCompression(path, limits) : damaged();
}

} // namespace

bool isArchive(std::string_view head) {
  constexpr std::array magics{"PK\x03\x04"sv, gzipMagic, "BZh"sv, "\3757zXZ"sv,
                              "\x28\xb5\x2f\xfd"sv};
  constexpr size_t tarMagicAt = 257;
  const std::string_view tar = head.substr(std::min(head.size(), tarMagicAt));
  return std::ranges::any_of(magics, [&](auto magic) { return head.starts_with(magic); }) ||
         tar.starts_with("ustar\00000"sv) || tar.starts_with("ustar  \0"sv);
}

std::vector<std::string> namesInZip(const fs::path &path) {
  std::vector<std::string> names;
  for (Reader reader(path); names.size() < mostMembers && reader.next();)
    names.push_back(reader.name());
  return names;
}

Result<std::vector<ZipMember>> readZip(const fs::path &path, const Limits &limits) {
  // Only this reader misses the index at the end, and so notices a file cut off between members.
  Reader reader(path, {archive_read_support_format_zip_seekable});
  const Error damaged{path.string() + " is a damaged or cut-off zip archive. Save it again."};
  std::vector<ZipMember> members;
  std::vector<char> block(blockSize);
  double total = 0;
  while (reader.next()) {
    std::string &content = members.emplace_back(reader.name()).content;
    while (const la_ssize_t count = archive_read_data(reader.handle, block.data(), block.size())) {
      if (count < 0)
        return damaged;
      total += static_cast<double>(count);
      STEPWELL_CHECK(limits.check(Limit::FileSize, total, path.string() + " unpacks to at least"));
      content.append(block.data(), count);
    }
  }
  if (!reader.ended())
    return damaged;
  return members;
}

Result<fs::path> unpack(const fs::path &path, const Limits &limits) {
  STEPWELL_TRY(inner, cachedFolder(path, "unpacked", [&](const fs::path &folder) {
                 return unpackInto(path, folder, limits);
               }));
  for (std::error_code fault; fs::is_directory(inner, fault);) {
    fs::directory_iterator entry(inner, fault), end;
    if (entry == end)
      break;
    const fs::path only = *entry;
    if (entry.increment(fault) != end)
      break;
    inner = only;
  }
  return inner;
}

} // namespace stepwell
