// Tells whether a model is still the one that it was.
#include "core/session/ModelHash.h"

#include "core/formats/ModelFiles.h"

#include <QCryptographicHash>
#include <QFile>

namespace stepwell {
namespace {

struct Hashes {
  std::string withoutAttachments, whole;
};

InputFiles withoutSidecars(const ModelSource &source, const Limits &limits) {
  InputFiles files = modelFiles(source, limits);
  std::erase_if(files, [](const InputFile &file) { return file.role == InputRole::Sidecar; });
  return files;
}

Hashes hashesOf(const ModelSource &source, const Limits &limits, const Cancellation &cancel) {
  constexpr qint64 chunk = 1 << 20;
  QCryptographicHash hash(QCryptographicHash::Sha256);
  Hashes hashes;
  for (const InputFile &input : withoutSidecars(source, limits)) {
    QFile file(QString::fromStdString(input.path));
    if (!file.open(QIODevice::ReadOnly))
      return {};
    for (QByteArray bytes; !cancel.cancelled() && !(bytes = file.read(chunk)).isEmpty();)
      hash.addData(bytes);
    hashes.whole = hash.result().toHex().toStdString();
    if (input.role == InputRole::Model)
      hashes.withoutAttachments = hashes.whole;
  }
  return cancel.cancelled() ? Hashes{} : hashes;
}

} // namespace

QStringList hashedFiles(const ModelSource &source, const Limits &limits) {
  QStringList files;
  for (const InputFile &file : withoutSidecars(source, limits))
    files << QString::fromStdString(file.path);
  return files;
}

std::string modelHash(const ModelSource &source, const Limits &limits, const Cancellation &cancel) {
  return hashesOf(source, limits, cancel).whole;
}

Result<ModelState> compareModel(const ModelSource &source, const std::string &savedHash,
                                const Limits &limits, const Cancellation &cancel) {
  const Hashes hashes = hashesOf(source, limits, cancel);
  if (cancel.cancelled())
    return cancelledError();
  if (hashes.whole.empty())
    return ModelState::Missing;
  return savedHash == hashes.whole || savedHash == hashes.withoutAttachments ? ModelState::Same
                                                                             : ModelState::Changed;
}

} // namespace stepwell
