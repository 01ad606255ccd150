// NumPy's .npy and .npz files.
#include "core/evaluate/Npy.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/formats/Archive.h"

#include <charconv>
#include <format>

namespace stepwell {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// The text between `open` and `close` behind a key of the header's dictionary.
std::optional<std::string_view> entryOf(std::string_view header, std::string_view key, char open,
                                        char close) {
  const size_t first = header.find(open, header.find(':', header.find(key)));
  const size_t last = first == std::string_view::npos ? first : header.find(close, first + 1);
  if (last == std::string_view::npos)
    return {};
  return header.substr(first + 1, last - first - 1);
}

std::string inRowOrder(const proto::Array &array, size_t elementBytes) {
  std::string rows(array.data().size(), '\0');
  const size_t count = elementCount(array);
  for (size_t from = 0; from < count; ++from) {
    size_t to = 0, rest = from;
    for (const int64_t size : array.shape()) {
      to = to * size + rest % size;
      rest /= size;
    }
    array.data().copy(rows.data() + to * elementBytes, elementBytes, from * elementBytes);
  }
  return rows;
}

/// An error's message continues the sentence "FILE ...".
Result<proto::Array> parseNpy(std::string_view bytes) {
  if (!bytes.starts_with(magic))
    return Error{"is neither a .npy nor a .npz file. Write one with numpy.save or numpy.savez."};
  const Error damaged{"is damaged or cut off. Save it again."};
  const size_t headerEnd = bytes.find('\n', bytes.find("'shape'"));
  if (headerEnd == std::string_view::npos)
    return damaged;
  const std::string_view header = bytes.substr(0, headerEnd);
  const auto code = entryOf(header, "'descr'", '\'', '\'');
  const auto sizes = entryOf(header, "'shape'", '(', ')');
  if (!code || code->empty() || !sizes)
    return damaged;
  const ElementType *type = numpyElementType(code->substr(1));
  if (!type || header.find("'descr': [") != std::string_view::npos)
    return Error{"holds elements that are not plain numbers."};

  proto::Array array;
  array.set_type(type->mlir);
  size_t size = type->bytes * type->parts();
  for (const std::string &part : split(*sizes, ',')) {
    const std::string word(trimmed(part));
    int64_t length = -1;
    std::from_chars(word.data(), word.data() + word.size(), length);
    if (word.empty())
      continue;
    if (length < 0 || __builtin_mul_overflow(size, length, &size))
      return damaged;
    array.add_shape(length);
  }
  if (bytes.size() - headerEnd - 1 != size)
    return damaged;
  std::string &data = *array.mutable_data() = bytes.substr(headerEnd + 1);
  for (size_t at = 0; code->front() == '>' && at < size; at += type->bytes)
    std::reverse(data.data() + at, data.data() + at + type->bytes);
  if (header.find("'fortran_order': True") != std::string_view::npos)
    data = inRowOrder(array, type->bytes * type->parts());
  return array;
}

} // namespace

Result<std::vector<proto::Array>> readArrays(const std::string &path, const Limits &limits) {
  STEPWELL_TRY(bytes, readFile(path, limits));
  Result<std::vector<ZipMember>> members = std::vector<ZipMember>(1);
  if (bytes.starts_with("PK"))
    members = readZip(path, limits);
  else
    members->front().content = std::move(bytes);
  STEPWELL_CHECK(members);
  std::vector<proto::Array> arrays;
  for (const ZipMember &member : *members) {
    Result<proto::Array> array = parseNpy(member.content);
    if (!array)
      return Error{std::format("{}{}{} {}", member.name, member.name.empty() ? "" : " in ", path,
                               array.error().message)};
    array->set_name(member.name.substr(0, member.name.rfind(".npy")));
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

Status writeArray(const std::string &path, const proto::Array &array) {
  std::string sizes;
  for (const int64_t size : array.shape())
    sizes += std::format("{},", size);
  const ElementType &type = typeOf(array);
  std::string header = std::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   type.bytes == 1 ? '|' : '<', type.numpy, sizes);
  constexpr size_t prefixSize = 10, alignment = 64;
  header.append(alignment - 1 - (prefixSize + header.size()) % alignment, ' ') += '\n';
  const std::string versionAndSize{1, 0, static_cast<char>(header.size() % 256),
                                   static_cast<char>(header.size() / 256)};
  return writeFile(path, std::string(magic) + versionAndSize + header + array.data());
}

Result<std::vector<std::string>> writeInputs(const std::vector<proto::Array> &arrays,
                                             const std::filesystem::path &folder) {
  std::vector<std::string> paths;
  for (const proto::Array &array : arrays) {
    paths.push_back(folder / std::format("in{}.npy", paths.size()));
    STEPWELL_CHECK(writeArray(paths.back(), array));
  }
  return paths;
}

} // namespace stepwell
