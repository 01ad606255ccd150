// The inspector's sections on numbers.
#include "views/panels/NumberSections.h"

#include "core/session/Numbers.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"
#include "views/panels/Page.h"
#include "views/validate/FindingWords.h"

#include <QPainter>
#include <QTextDocument>

namespace stepwell {

static QImage histogramOf(const WeightSummary &summary, double pixelRatio) {
  constexpr int barWidth = 5, height = 44;
  const int bins = static_cast<int>(summary.histogram.size());
  QImage image(QSize(bins * barWidth, height) * pixelRatio, QImage::Format_ARGB32_Premultiplied);
  image.setDevicePixelRatio(pixelRatio);
  image.fill(Qt::transparent);
  QPainter painter(&image);
  const auto most = static_cast<double>(std::ranges::max(summary.histogram));
  for (int bin = 0; bin < bins; ++bin)
    if (const auto count = static_cast<double>(summary.histogram[bin]); count > 0) {
      const double bar = std::max(1.0, height * count / most);
      painter.fillRect(QRectF(bin * barWidth, height - bar, barWidth - 1, bar), theme().accent);
    }
  return image;
}

static QString number(double value) { return QString::number(value, 'g', 4); }

static void describeSpread(Page &page, QTextDocument &document, const WeightSummary &summary,
                           const QString &key, double pixelRatio) {
  if (summary.count == summary.nonFinite)
    return;
  page.fact(QObject::tr("Range"),
            QObject::tr("%1 to %2").arg(number(summary.least), number(summary.greatest)));
  page.fact(QObject::tr("Mean"), number(summary.mean));
  if (summary.zeros > 0)
    page.fact(QObject::tr("Zeros"),
              QObject::tr("%1 of %2").arg(numberText(summary.zeros), numberText(summary.count)));
  const QString name = "histogram:" + key;
  document.addResource(QTextDocument::ImageResource, QUrl(name), histogramOf(summary, pixelRatio));
  page.image(name);
}

void describeWeight(Page &page, QTextDocument &document, const WeightRef &weight,
                    const WeightSummary *summary, double pixelRatio) {
  page.heading(QObject::tr("Weight"));
  page.code(toQt(weight.type));
  if (!summary)
    return;
  page.fact(QObject::tr("Size"), QLocale().formattedDataSize(static_cast<qint64>(summary->bytes)));
  if (summary->nonFinite > 0)
    page.paragraph(QObject::tr("%1 infinite or NaN.")
                       .arg(countText(summary->nonFinite, QObject::tr("element"))),
                   theme().error);
  describeSpread(page, document, *summary, toQt(weight.handle), pixelRatio);
}

static void describeDifference(Page &page, const OpFigure &figure, bool isFirstStep) {
  if (!figure.difference) {
    if (!isFirstStep)
      page.paragraph(QObject::tr("No value of step 0 stands for it."), theme().muted);
    return;
  }
  page.fact(QObject::tr("Relative L2 from step 0"), number(figure.difference->relativeL2));
  page.fact(QObject::tr("Largest error"), number(figure.difference->largest));
  if (figure.difference->mismatches > 0)
    page.paragraph(
        QObject::tr("%1 out of bounds.").arg(countText(figure.difference->mismatches, "element")),
        theme().error);
}

void describeValue(Page &page, QTextDocument &document, const Numbers &numbers, const StepPtr &step,
                   uint32_t op, double pixelRatio) {
  page.heading(QObject::tr("Value"));
  const auto figures = numbers.figuresOf(step);
  if (!figures) {
    if (numbers.isMeasuring(step))
      return page.paragraph(QObject::tr("Running the step…"), theme().muted);
    return page.entry(QObject::tr("Compute it on the current inputs"), {}, measureLink);
  }
  if (!*figures)
    return page.paragraph(worded(figures->error()), theme().muted);
  const auto found = (*figures)->find(op);
  if (found == (*figures)->end())
    return page.paragraph(
        QObject::tr("None was taken. Values are taken outside loops and branches, "
                    "of ops that depend on an input."),
        theme().muted);
  const OpFigure &figure = found->second;
  page.code(toQt(figure.type));
  if (figure.nans > 0)
    page.paragraph(QObject::tr("%1 NaN.").arg(countText(figure.nans, "element")), theme().error);
  if (const size_t infinite = figure.summary.nonFinite - figure.nans; infinite > 0)
    page.paragraph(QObject::tr("%1 infinite.").arg(countText(infinite, "element")), theme().error);
  describeSpread(page, document, figure.summary, "value", pixelRatio);
  describeDifference(page, figure, !step->parent);
}

void describeFinding(Page &page, const Validation &finding) {
  page.paragraph(toQt(finding.report.explanation()), theme().error);
  page.code(elementsText(finding.report.first_wrong()));
}

} // namespace stepwell
