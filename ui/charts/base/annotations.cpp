#include "ui/charts/base/annotations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <span>

namespace toposcope {
namespace {

constexpr double labelHeight = 14;
constexpr std::size_t maxCalloutCount = 12;
constexpr qsizetype maxBriefTextLength = 16;

QPointF findNearestPoint(const QRectF& box, QPointF point)
{
    return {std::clamp(point.x(), box.left(), box.right()), std::clamp(point.y(), box.top(), box.bottom())};
}

/// Returns candidate boxes around `anchor`, sorted by distance, with a penalty for boxes below it.
std::vector<QRectF> generateCandidateBoxes(QPointF anchor, double width, const QRectF& area)
{
    std::vector<QRectF> candidates;
    for (int step = -16; step <= 3; ++step) {
        const double top = anchor.y() + step * (labelHeight + 1) - labelHeight / 2;
        for (const double shift : {0.0, 10.0, -10.0, 30.0, -30.0, 60.0, -60.0, 100.0, -100.0}) {
            const double left = anchor.x() + shift - (shift == 0 ? width / 2 : shift < 0 ? width : 0);
            const QRectF box(std::clamp(left, area.left() + 1, area.right() - width), top, width,
                             labelHeight);
            if (box.top() >= area.top() - 4 && box.bottom() <= area.bottom())
                candidates.push_back(box);
        }
    }
    std::ranges::stable_sort(candidates, {}, [&](const QRectF& box) {
        const bool isOffCenter =
            box.bottom() < anchor.y() && std::abs(box.center().x() - anchor.x()) > width / 4;
        return QLineF(anchor, findNearestPoint(box, anchor)).length() + (box.top() > anchor.y() ? 20
                                                                         : isOffCenter          ? 14
                                                                                                : 0);
    });
    return candidates;
}

bool intersectsAnyBox(const QRectF& box, const std::vector<QRectF>& boxes)
{
    return std::ranges::any_of(boxes, [&](const QRectF& otherBox) { return box.intersects(otherBox); });
}

/// Returns the line from the edge of the marker at `anchor` to `box`, or a null line if they are adjacent.
QLineF computeLeaderLine(const QRectF& box, QPointF anchor)
{
    const QLineF line(anchor, findNearestPoint(box, anchor));
    return line.length() > 12 ? QLineF(line.pointAt(7 / line.length()), line.p2()) : QLineF();
}

bool crossesBox(const QLineF& leader, const QRectF& box)
{
    // A line through a box intersects one of its diagonals.
    return !leader.isNull() &&
           (leader.intersects({box.topLeft(), box.bottomRight()}) == QLineF::BoundedIntersection ||
            leader.intersects({box.topRight(), box.bottomLeft()}) == QLineF::BoundedIntersection);
}

bool crossesAnyBox(const QLineF& leader, QPointF anchor, const std::vector<QRectF>& boxes)
{
    return std::ranges::any_of(
        boxes, [&](const QRectF& box) { return !box.contains(anchor) && crossesBox(leader, box); });
}

struct PlacedLabel {
    const Callout* callout;
    QString text;
    QRectF box;

    QLineF getLeaderLine() const { return computeLeaderLine(box, callout->anchor); }
};

using BoxPredicate = std::function<bool(const QRectF&)>;

std::optional<PlacedLabel> placeLabel(const Callout& callout, const QFont& font, const QRectF& area,
                                      const BoxPredicate& isFree, bool isBrief)
{
    for (const QString& text : callout.texts) {
        if (isBrief && text.size() > maxBriefTextLength && text != callout.texts.constLast())
            continue;
        const double width = std::min(Canvas::measureTextWidth(text, font) + 5, area.width() - 2);
        if (width == area.width() - 2 && text != callout.texts.constLast())
            continue;
        const std::vector<QRectF> candidates = generateCandidateBoxes(callout.anchor, width, area);
        if (const auto it = std::ranges::find_if(candidates, isFree); it != candidates.end())
            return PlacedLabel{&callout, text, *it};
    }
    return {};
}

/// Places each callout that fits, relaxing the placement constraints one at a time.
std::vector<PlacedLabel> placeLabels(const Canvas& canvas, std::span<const Callout> callouts,
                                     const QRectF& area, const std::vector<QRectF>& obstacles)
{
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    std::vector<QRectF> occupiedBoxes;
    for (const Callout& callout : callouts)
        occupiedBoxes.emplace_back(callout.anchor - QPointF(6, 6), QSizeF(12, 12));
    std::vector<PlacedLabel> placedLabels;
    for (const Callout& callout : callouts.first(std::min(maxCalloutCount, callouts.size()))) {
        const auto avoidsLabels = [&](const QRectF& box) { return !intersectsAnyBox(box, occupiedBoxes); };
        const auto avoidsLabelsAndObstacles = [&](const QRectF& box) {
            return avoidsLabels(box) && !intersectsAnyBox(box, obstacles);
        };
        const auto hasClearLeader = [&](const QRectF& box) {
            const QLineF leader = computeLeaderLine(box, callout.anchor);
            const auto isAnchorBelow = [&](const Callout& nextCallout) {
                return nextCallout.anchor.y() > box.top() && nextCallout.anchor.x() > box.left() &&
                       nextCallout.anchor.x() < box.right();
            };
            return avoidsLabelsAndObstacles(box) && !crossesAnyBox(leader, callout.anchor, occupiedBoxes) &&
                   !crossesAnyBox(leader, callout.anchor, obstacles) &&
                   std::none_of(&callout + 1, std::to_address(callouts.end()), isAnchorBelow) &&
                   std::ranges::none_of(placedLabels, [&](const PlacedLabel& otherLabel) {
                       return crossesBox(otherLabel.getLeaderLine(), box);
                   });
        };
        std::optional<PlacedLabel> label =
            placeLabel(callout, font, area, hasClearLeader, canvas.isCompact());
        if (!label)
            label = placeLabel(callout, font, area, avoidsLabelsAndObstacles, canvas.isCompact());
        // In a compact chart, even the shortest label would cover too much data.
        if (!label && !canvas.isCompact())
            label = placeLabel(callout, font, area, avoidsLabels, true);
        if (label) {
            occupiedBoxes.push_back(label->box.adjusted(0, 1, 0, -1));
            placedLabels.push_back(*label);
        }
    }
    return placedLabels;
}

/// Merges consecutive IDs whose markers are less than a label width apart into one label, such as "5–7".
/// Separate labels would be displaced onto the data of other threads.
std::vector<Callout> mergeAdjacentCallouts(const std::vector<Callout>& callouts, const QFont& font)
{
    const auto isConsecutive = [&](const Callout& previousCallout, const Callout& nextCallout) {
        bool hasId = false;
        const qint64 id = previousCallout.texts.value(0).toLongLong(&hasId);
        const QPointF offset = nextCallout.anchor - previousCallout.anchor;
        return hasId && id < std::numeric_limits<qint64>::max() &&
               nextCallout.texts == QStringList(QString::number(id + 1)) &&
               nextCallout.color == previousCallout.color &&
               std::abs(offset.x()) < Canvas::measureTextWidth(nextCallout.texts.front(), font) &&
               std::abs(offset.y()) < labelHeight;
    };
    std::vector<Callout> mergedCallouts;
    for (std::size_t first = 0; first < callouts.size();) {
        std::size_t last = first;
        while (last + 1 < callouts.size() && isConsecutive(callouts[last], callouts[last + 1]))
            ++last;
        mergedCallouts.push_back(callouts[(first + last) / 2]);
        if (last > first)
            mergedCallouts.back().texts = {callouts[first].texts.front() + "–" +
                                           callouts[last].texts.front()};
        first = last + 1;
    }
    return mergedCallouts;
}

constexpr double sideLabelLineHeight = 14;
constexpr double sideLabelSpacing = 4;
/// Width reserved for the leader line and the marker.
constexpr double sideLabelIndent = 25;

struct PlacedSideLabel {
    const SideLabel* label;
    QStringList lines;
    double top;

    double getHeight() const
    {
        return sideLabelLineHeight * static_cast<double>(lines.size()) + sideLabelSpacing;
    }
};

/// Returns the wrapped lines of the longest text that fits in three lines of `width`.
QStringList wrapLabelText(const Canvas& canvas, const SideLabel& label, double width)
{
    for (const QString& text : label.texts) {
        if (const QStringList lines = canvas.wrapText(text, width, 3); lines.join(' ') == text)
            return lines;
    }
    return canvas.wrapText(label.texts.last(), width, 3);
}

} // namespace

void drawCallouts(const Canvas& canvas, const QRectF& area, const std::vector<Callout>& callouts,
                  const std::vector<QRectF>& obstacles)
{
    const QFont font = canvas.getFont(Canvas::smallFontSize);
    const std::vector<Callout> mergedCallouts = mergeAdjacentCallouts(callouts, font);
    const std::vector<PlacedLabel> placedLabels = placeLabels(canvas, mergedCallouts, area, obstacles);
    for (const PlacedLabel& label : placedLabels) {
        if (const QLineF leader = label.getLeaderLine(); !leader.isNull())
            canvas.drawLine(leader.p1(), leader.p2(), QPen(label.callout->color, 0.8));
    }
    for (const auto& [callout, text, box] : placedLabels) {
        canvas.getPainter().setPen(Qt::NoPen);
        canvas.getPainter().setBrush(canvas.getColors().background);
        canvas.getPainter().drawRoundedRect(box, 3, 3);
        canvas.drawText(box, text, callout->color, Qt::AlignHCenter, font);
    }
}

double measureSideLabelWidth(const Canvas& canvas, const std::vector<SideLabel>& labels, double maxWidth)
{
    double width = 0;
    for (const SideLabel& label : labels) {
        for (const QString& line : wrapLabelText(canvas, label, maxWidth - sideLabelIndent))
            width = std::max(width, canvas.measureSmallText(line));
    }
    return width + sideLabelIndent + 1;
}

void drawSideLabels(const Canvas& canvas, const QRectF& margin, const std::vector<SideLabel>& labels,
                    const std::function<double(Index)>& getY)
{
    std::vector<PlacedSideLabel> placedLabels;
    double availableHeight = margin.height();
    for (const SideLabel& label : labels) {
        placedLabels.push_back({&label, wrapLabelText(canvas, label, margin.width() - sideLabelIndent),
                                getY(label.thread) - sideLabelLineHeight / 2});
        availableHeight -= placedLabels.back().getHeight();
        if (availableHeight < 0) {
            placedLabels.pop_back();
            break;
        }
    }
    std::ranges::stable_sort(placedLabels, {}, &PlacedSideLabel::top);
    double limit = margin.top() - sideLabelSpacing;
    for (PlacedSideLabel& placedLabel : placedLabels) {
        placedLabel.top = std::max(placedLabel.top, limit);
        limit = placedLabel.top + placedLabel.getHeight();
    }
    limit = margin.bottom() + 2 * sideLabelSpacing;
    for (auto& placedLabel : std::views::reverse(placedLabels))
        limit = placedLabel.top = std::min(placedLabel.top, limit - placedLabel.getHeight());

    for (const auto& [label, lines, top] : placedLabels) {
        const QPointF markerCenter(margin.left() + sideLabelIndent - 8, top + sideLabelLineHeight / 2);
        canvas.drawLine({margin.left() + 1, getY(label->thread)}, markerCenter - QPointF(6, 0),
                        QPen(label->color, 0.8));
        canvas.drawMarker(label->outlierClass, markerCenter, label->color);
        QRectF box(margin.left() + sideLabelIndent, top, margin.width() - sideLabelIndent,
                   sideLabelLineHeight);
        for (const QString& line : lines) {
            canvas.drawText(box, line, label->color, Qt::AlignLeft, canvas.getFont(Canvas::smallFontSize));
            box.translate(0, sideLabelLineHeight);
        }
    }
}

} // namespace toposcope
