// One MLIR context and the modules in it, behind the engine protocol.
#pragma once

#include "core/base/Result.h"
#include "core/engine/common/SnapshotBuilder.h"
#include "core/engine/common/Summarizer.h"
#include "core/engine/common/Weights.h"
#include "core/engine/common/WorkingModule.h"
#include "core/engine/common/trace/TracedRun.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OwningOpRef.h"

#include <map>
#include <optional>

namespace stepwell {

/// A module is kept until the client releases it.
class Engine {
public:
  Engine();
  virtual ~Engine() = default;

  Status answer(const proto::Request &request, proto::Response &response);
  proto::Catalogue catalogue();

protected:
  struct WithoutDialects {};
  explicit Engine(WithoutDialects) { context.printOpOnDiagnostic(false); }

  struct Kept {
    /// Null while passes work on it in place.
    mlir::OwningOpRef<mlir::ModuleOp> module;
    Origins origins{};
    bool inferred = false; ///< As in its snapshot.
    SummarizedModule summarized{};
    std::optional<uint64_t> textHash{}; ///< Known once the module has been printed.
  };

  virtual Status dispatch(const proto::Request &request, proto::Response &response);
  /// The text for the module's snapshot. An error refuses the module.
  virtual Result<PrintedModule> print(mlir::ModuleOp module) { return snapshots.print(module); }
  /// The entry has its module, without marks.
  Result<Kept *> find(uint64_t id);
  /// Takes the module in, and answers with its id, its summary and whether it differs from
  /// `before`. If it does, its snapshot comes too, unless the request is for a summary only.
  Status keep(Kept made, Kept *before, proto::Response &response);
  /// The same for a model's module. MLIR first gets the outputs that the request chooses, and the
  /// answer has the entry's signature.
  Status keepImported(mlir::OwningOpRef<mlir::ModuleOp> module, const proto::ImportRequest &request,
                      proto::Response &response);

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  Weights weights;

private:
  Status inspect(const proto::ModelFile &file, proto::Response &response);
  Status import(const proto::ImportRequest &request, proto::Response &response);
  Status run(const proto::RunRequest &request, bool verifyEach, proto::Response &response);
  Status trace(const proto::TraceRequest &request, proto::Trace &made);
  Status runPartly(uint64_t module, const proto::Edit &edit, proto::Response &response);
  Status edit(const proto::EditRequest &request, proto::Response &response);
  Status load(const proto::Checkpoint &checkpoint, proto::Response &response);

  /// Makes `working` this module or a copy of it, if it is not that already.
  Status startWork(uint64_t id, bool inPlace);
  /// The working module as a pass has left it, without its marks.
  Kept finishWork();
  /// Gives a module that is being worked on in place back to its entry.
  void returnBorrowed();
  bool printsAlike(Kept &first, Kept &second);
  void describe(const Kept &kept, PrintedModule printed, proto::Response &response);

  SnapshotBuilder snapshots{weights};
  Summarizer summarizer{weights};
  MarkPool marks;
  std::map<uint64_t, Kept> modules;
  uint64_t lastId = 0;
  /// Outlasts passes that touch nothing, so that the next one needs no copy and no marking.
  std::optional<WorkingModule> working;
  std::optional<TracedRun> traced; ///< The last.
  bool summaryOnly = false;        ///< Of the request that is being answered.

  /// The MLIR file that was inspected last, which the import that follows need not parse again.
  struct Inspected {
    std::string path;
    mlir::OwningOpRef<mlir::ModuleOp> module;
  } inspected;
};

/// The engine that the program's arguments ask for. Each engine program defines this.
std::unique_ptr<Engine> makeEngine(const std::vector<std::string> &arguments);

} // namespace stepwell
