// Tells whether a model is still the one that it was.
#include "core/workspace/session/ModelHash.h"

#include "core/import/Recognize.h"
#include "core/import/dump/Dump.h"

#include <QCryptographicHash>
#include <QDir>

namespace stepwell {

static QStringList dumpFiles(const std::string &folder) {
  QStringList files;
  if (const Result<Dump> dump = indexDump(folder))
    for (const DumpModule &module : dump->modules)
      for (const DumpStep &step : module.steps)
        for (const DumpPiece &piece : step.pieces)
          files << QString::fromStdString(piece.path);
  return files;
}

QStringList modelFiles(const std::string &path) {
  if (const std::vector<std::string> paths = pathsOf(path); paths.size() > 1)
    return modelFiles(paths[0]) + modelFiles(paths[1]);
  const Result<proto::ModelFile> file = recognize(path);
  if (file && !file->more_paths().empty()) {
    QStringList files{QString::fromStdString(file->path())};
    for (const std::string &more : file->more_paths())
      files << QString::fromStdString(more);
    return files;
  }
  const QFileInfo model(QString::fromStdString(path));
  if (model.isFile() && !model.fileName().startsWith("saved_model.pb"))
    return {model.filePath()};
  if (model.isDir() && isDump(path))
    return dumpFiles(path);
  const QDir folder(file             ? QString::fromStdString(file->path())
                    : model.isFile() ? model.path()
                                     : model.filePath());
  QStringList files;
  for (const QFileInfo &entry :
       folder.entryInfoList({"saved_model.pb", "saved_model.pbtxt"}, QDir::Files, QDir::Name) +
           QDir(folder.filePath("variables")).entryInfoList(QDir::Files, QDir::Name))
    files << entry.filePath();
  return files;
}

std::string modelHash(const std::string &path, const Cancellation &cancel) {
  constexpr qint64 chunk = 1 << 20;
  const QStringList files = modelFiles(path);
  QCryptographicHash hash(QCryptographicHash::Sha256);
  for (const QString &name : files) {
    QFile file(name);
    if (!file.open(QIODevice::ReadOnly))
      return {};
    for (QByteArray bytes; !cancel.cancelled() && !(bytes = file.read(chunk)).isEmpty();)
      hash.addData(bytes);
  }
  return files.isEmpty() || cancel.cancelled() ? "" : hash.result().toHex().toStdString();
}

} // namespace stepwell
