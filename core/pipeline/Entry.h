// One entry of a pipeline: a pass to run, an edit of the IR, or a step to read from a dump.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stepwell {

struct PassSpec {
  std::string name;
  /// What stands between the braces: "max-iterations=2 top-down=true".
  std::string options;
  /// The ops to nest the pass under, outermost first and without the top module.
  std::vector<std::string> nesting;

  bool operator==(const PassSpec &) const = default;
};

/// Replaces the whole module. On any other input than the one that it was made from, it would
/// silently drop what the passes in front of it now do, so there it fails.
struct IrEdit {
  /// The fingerprint of the text that was edited.
  std::string base;
  std::string text;

  bool operator==(const IrEdit &) const = default;
};

/// It is valid only as the pipeline's `number`th entry, after all the dump's steps before it.
struct DumpedStep {
  size_t number = 0;
  std::string name;

  bool operator==(const DumpedStep &) const = default;
};

struct Entry {
  using Action = std::variant<PassSpec, IrEdit, DumpedStep>;

  Entry() = default;
  Entry(PassSpec pass, std::string stage = {}, std::string why = {});
  Entry(IrEdit edit);
  Entry(DumpedStep step, std::string stage = {}, std::string why = {});

  /// The name of the pass or of the dumped step, or "edit".
  const std::string &name() const;
  // Each is null if the entry is of another kind.
  const PassSpec *pass() const { return std::get_if<PassSpec>(&action); }
  PassSpec *pass() { return std::get_if<PassSpec>(&action); }
  const IrEdit *edit() const { return std::get_if<IrEdit>(&action); }
  const DumpedStep *dumped() const { return std::get_if<DumpedStep>(&action); }

  bool operator==(const Entry &) const = default;

  Action action;
  /// The title of the stage or named pipeline that the entry belongs to, if any.
  std::string stage;
  /// What it does and why it stands here, if a preset says.
  std::string why;
  bool enabled = true;
};

using Passes = std::vector<PassSpec>;
using Pipeline = std::vector<Entry>;

/// An entry for each pass, all with the same stage and explanation.
Pipeline toPipeline(const Passes &passes, const std::string &stage = {},
                    const std::string &why = {});

/// The pass in MLIR's pipeline syntax: "func.func(cse)".
std::string toText(const PassSpec &pass);
/// An edit or a dumped step gets a text in the same form, which names it and cannot be run.
std::string toText(const Entry &entry);
/// The enabled entries in MLIR's pipeline syntax, without the outer builtin.module.
std::string toText(const Pipeline &pipeline);

/// How many steps of a dump the pipeline starts with, in their order and turned on.
size_t dumpedCount(const Pipeline &pipeline);

/// The `base` of an edit of this text. It is the same in every release, as workspace files hold it.
std::string fingerprint(std::string_view text);

} // namespace stepwell
