// One MLIR context and the modules in it, behind the engine protocol.
#pragma once

#include "core/base/Result.h"
#include "core/engine/common/SnapshotBuilder.h"
#include "core/engine/common/Weights.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OwningOpRef.h"

#include <deque>

namespace stepwell {

class Engine {
public:
  Engine();
  virtual ~Engine() = default;
  virtual Status dispatch(const proto::Request &request, proto::Response &response);

protected:
  struct WithoutDialects {};
  explicit Engine(WithoutDialects) { context.printOpOnDiagnostic(false); }

  struct Kept {
    mlir::OwningOpRef<mlir::ModuleOp> module;
    uint64_t textHash = 0;
  };

  /// The text for the module's snapshot. An error refuses the module.
  virtual Result<PrintedModule> print(mlir::ModuleOp module) { return snapshots.print(module); }
  Status inspect(const proto::ModelFile &file, proto::Response &response);
  Status import(const proto::ImportRequest &request, proto::Response &response);
  Status run(const proto::RunRequest &request, proto::Response &response);
  Status edit(const proto::EditRequest &request, proto::Response &response);
  Status load(const proto::Checkpoint &checkpoint, proto::Response &response);
  Result<const Kept *> find(uint64_t id) const;
  /// Takes the module in, and answers with its id and, if it differs from `before`, its snapshot.
  Status keep(mlir::OwningOpRef<mlir::ModuleOp> module, const Origins &origins, const Kept *before,
              proto::Response &response);

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  Weights weights;
  SnapshotBuilder snapshots{weights};
  std::deque<Kept> modules; ///< A module's id is its position plus one.

private:
  /// The MLIR file that was inspected last, which the import that follows need not parse again.
  struct Inspected {
    std::string path;
    mlir::OwningOpRef<mlir::ModuleOp> module;
  } inspected;
};

/// The engine that the program's arguments ask for. Each engine program defines this.
std::unique_ptr<Engine> makeEngine(const std::vector<std::string> &arguments);

} // namespace stepwell
