// Describes and imports a Caffe2 model.
#include "core/engine/upstream/caffe2/ImportCaffe2.h"

#include "core/base/Files.h"
#include "core/engine/common/Entry.h"
#include "core/engine/upstream/caffe2/Module.h"
#include "core/engine/upstream/caffe2/Proposal.h"
#include "core/protocol/OpCounts.h"
#include "core/protocol/PlainCopy.h"
#include "pipelines/passes/caffe2/Facts.h"

#include <format>
#include <set>

using namespace mlir;

namespace stepwell {
namespace {

using namespace caffe2;

template <typename T>
Result<T> readWith(Result<T> (*parse)(std::string_view), const proto::ModelFile &file,
                   const std::string &path) {
  STEPWELL_TRY(bytes, readFile(pathToRead(file, path)));
  Result<T> content = parse(bytes);
  if (!content)
    return Error{std::format("{} cannot be read as part of a Caffe2 model. {}", path,
                             content.error().message)};
  return content;
}

Result<Model> readModel(const proto::ModelFile &file) {
  STEPWELL_TRY(predict, readWith(parseNet, file, file.path()));
  Model model{std::move(predict), {}, {}};
  for (const std::string &path : file.more_paths())
    if (StringRef(path).ends_with_insensitive(".json")) {
      STEPWELL_TRY(declared, readWith(parseValueInfo, file, path));
      model.declared = std::move(declared);
    } else {
      STEPWELL_TRY(init, readWith(parseNet, file, path));
      model.init = std::move(init);
    }
  return model;
}

} // namespace

Result<proto::ModelInfo> inspectCaffe2(const proto::ModelFile &file, MLIRContext &context) {
  STEPWELL_TRY(model, readModel(file));
  STEPWELL_TRY(graph, graphOf(model, {}));
  STEPWELL_TRY(module, moduleOf(graph, model.declared, {}, WeightValues::Zeros, context));
  const func::FuncOp main = findEntry(*module, "");
  inferShapes(main);

  proto::ModelInfo info;
  info.set_format("Caffe2");
  proto::Signature &signature = *info.add_signatures() = describeFunction(main);
  signature.clear_name();
  for (auto [position, input] : llvm::enumerate(*signature.mutable_inputs()))
    for (const int64_t size :
         input.ranked() ? SmallVector<int64_t>() : proposeShape(main, position))
      input.add_proposed_shape(static_cast<int32_t>(std::min<int64_t>(size, INT32_MAX)));
  info.mutable_warnings()->Add(graph.warnings.begin(), graph.warnings.end());

  std::map<std::string, uint32_t> counts;
  for (const Graph::Node &node : graph.nodes)
    ++counts[node.op->type()];
  addOpCounts(counts, info);
  std::set<std::string_view> seen;
  for (const std::string &name : graph.names)
    if (seen.insert(name).second)
      info.add_nodes(name);
  return info;
}

Result<OwningOpRef<ModuleOp>> importCaffe2(const proto::ImportRequest &request,
                                           MLIRContext &context) {
  STEPWELL_TRY(model, readModel(request.file()));
  STEPWELL_TRY(graph, graphOf(model, request.options()));
  return moduleOf(graph, model.declared, request.options(), WeightValues::Real, context);
}

} // namespace stepwell
