// How the views word numbers, times and steps.
#include "views/common/Words.h"

#include "core/base/Text.h"
#include "core/explain/fixes/Fix.h"
#include "core/session/StepFacts.h"
#include "core/workspace/OpenDump.h"

#include <QLocale>

namespace stepwell {
namespace {

/// Completes "Choose one ...".
QString placeOf(Setting setting) {
  switch (setting) {
  case Setting::Input:
  case Setting::Output:
  case Setting::ControlOutput:
  case Setting::Signature:
  case Setting::Tags:
    return QObject::tr("with File > Import Options");
  case Setting::Tool:
    return QObject::tr("under File > Own Tools");
  case Setting::PassSearch:
    return QObject::tr("with Add Pass");
  case Setting::WithWeights:
    return QObject::tr("under Weights in the dialog");
  case Setting::Reduce:
    return QObject::tr("with Export > Reduced Reproducer");
  case Setting::Data:
    return QObject::tr("under Inputs, or Samples");
  case Setting::Expect:
    return QObject::tr("under Expected");
  case Setting::Constant:
    return QObject::tr("with the pass stepwell-bind-input");
  case Setting::Python:
    break;
  }
  return QObject::tr("under Python");
}

QString stuckText(const StepFacts &facts) {
  const Step &end = *facts.sources.stuck->end();
  const bool here = &end == facts.step.get();
  if (!end.succeeded())
    return (here ? QObject::tr("Stuck: it is one of the blockers of the run, which stopped at %1.")
                 : QObject::tr("Stuck: it is, or becomes, one of the blockers of the run, which "
                               "stopped at %1."))
        .arg(toQt(end.pass.name));
  // When the target is taken away, the views are refreshed once before the marks go.
  return here && facts.target != nullptr
             ? QObject::tr("Stuck: the pipeline ends with this op, which is not legal for the "
                           "target %1.")
                   .arg(toQt(facts.target->name()))
             : QObject::tr("Stuck: it is, or becomes, an op that is not legal at the end of the "
                           "pipeline.");
}

} // namespace

QString worded(const Note &note) {
  QString text = toQt(note.text);
  // A parser's message has no full stop.
  for (const Remedy &remedy : note.remedies)
    text += (text.endsWith('.') ? " " : "\n") + toQt(remedy.action) + ' ' +
            placeOf(remedy.setting) + '.';
  return text;
}

QString worded(const Error &error, size_t limit) {
  return worded(Note(shortened(error.message, limit).toStdString(), error.remedies));
}

QString shortened(std::string_view text, size_t limit) {
  return text.size() <= limit ? toQt(text) : toQt(leading(text, limit)) + u'…';
}

QString plainTip(const QString &text) {
  return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString numberText(size_t number) {
  return QLocale(QLocale::English).toString(static_cast<qulonglong>(number));
}

QString countText(size_t count, const QString &noun) {
  const char *plural = noun.endsWith('s') ? "es" : "s";
  return numberText(count) + ' ' + noun + (count == 1 ? "" : plural);
}

QString deltaText(long delta) {
  return delta == 0 ? QString() : (delta > 0 ? u'+' : u'−') + numberText(std::abs(delta));
}

QString timeText(double ms) {
  if (ms >= 1000)
    return QString::number(ms / 1000, 'f', 1) + " s";
  return QString::number(ms, 'f', ms < 10 ? 1 : 0) + " ms";
}

QString engineTitle(std::string_view engine) {
  if (engine == tensorflowEngine)
    return "TensorFlow";
  return engine == upstreamEngine ? "upstream MLIR" : toQt(engine);
}

QString entryTitle(const Entry &entry) {
  return entry.edit() ? QObject::tr("Edited IR") : toQt(entry.name());
}

QString stepTitle(const Session &session, const StepRow &row) {
  if (row.kind == StepKind::Import)
    return asDump(*session.model()) != nullptr ? toQt(row.step->pass.name)
           : session.model()->asWritten        ? QObject::tr("Import, upgraded")
                                               : QObject::tr("Import");
  if (row.kind == StepKind::Handoff)
    return QObject::tr("Handoff to %1").arg(engineTitle(row.step->engine));
  return entryTitle(session.route().pipeline[row.entry]);
}

QString stepPurpose(const Session &session, const StepRow &row) {
  if (const OpenDump *dump = asDump(*session.model());
      dump != nullptr && row.kind == StepKind::Import)
    return (dump->source.isComparison() ? QString() : QObject::tr("The earliest IR there is. ")) +
           toQt(dump->module->steps[0].account);
  if (row.kind == StepKind::Import && session.model()->asWritten)
    return QObject::tr(
        "The file is of another version of MLIR. The diff shows how it was rewritten.");
  if (row.kind == StepKind::Import)
    return QObject::tr("%1, as it was read: no pass has run yet.")
        .arg(toQt(session.model()->info.format()));
  if (row.kind == StepKind::Handoff)
    return QObject::tr("The next pass belongs to another build of MLIR, so the module moves there "
                       "with its weights.");
  const Entry &pass = session.route().pipeline[row.entry];
  if (!pass.why.empty())
    return toQt(pass.why);
  const proto::PassInfo *info =
      session.catalogue() ? session.catalogue()->find(pass.name()) : nullptr;
  return info != nullptr ? toQt(info->description()).simplified() : QString();
}

QString stagePurpose(const Session &session, const StageSpan &stage) {
  const auto [before, last] = rowsAround(session.rows(), stage);
  if (before == last)
    return QObject::tr("All passes of this stage are turned off.");
  return before + 1 == last
             ? QObject::tr("This stage is step %1.").arg(last)
             : QObject::tr("The net effect of steps %1 to %2.").arg(before + 1).arg(last);
}

QString caveatText(const Fix &fix) {
  return QObject::tr("This changes the model. %1").arg(worded(Note(fix.caveat, fix.remedies)));
}

QString markText(const StepFacts &facts, uint32_t op) {
  const QString name = toQt(opName(facts.snapshot(), op));
  if (facts.refused.contains(op))
    return toQt(facts.refused.at(op));
  if (facts.marks[op] == OpMark::Blamed && facts.snapshot().text_only())
    return QObject::tr("The reading of the text stopped at this %1.").arg(name);
  if (facts.marks[op] == OpMark::Blamed)
    return QObject::tr("%1 reported an error at this %2.").arg(toQt(facts.step->pass.name), name);
  if (facts.marks[op] == OpMark::Lacking && facts.sources.audited)
    return QObject::tr("It has no %1. The Metadata tab says why.")
        .arg(toQt(fieldName(facts.snapshot(), *facts.sources.audited)));
  if (facts.marks[op] == OpMark::Stuck)
    return stuckText(facts);
  if (facts.marks[op] == OpMark::Pending)
    return QObject::tr("Pending: not yet legal for the target %1.").arg(toQt(facts.target->name()));
  return {};
}

QString marksText(const MarkCount &count) {
  QStringList parts;
  if (count.stuck > 0)
    parts << QObject::tr("%1 stuck").arg(numberText(count.stuck));
  if (count.blamed > 0)
    parts << QObject::tr("%1 blamed").arg(numberText(count.blamed));
  return parts.join(", ");
}

} // namespace stepwell
