// Resident warps over time on a GPU's mean SM, or on one of its schedulers.

import {Chart} from './chart.js';
import {el, fill, menu, note} from './dom.js';
import {drawXAxis, drawYAxis, fillRect} from './draw.js';
import {compact, decimal, identifier, time} from './format.js';
import {hasManyDevices} from './model.js';
import {clamp, maxOf} from './numbers.js';
import {scaleOf} from './scale.js';

// The steps leave out the pauses between launches, so a step's start may jump.
function pauseAfter(steps, index) {
    const [step, next] = [steps[index], steps[index + 1]];
    return next ? Math.round(next.start_ns - step.start_ns - step.ns) : 0;
}

function drawOccupancy(ctx, box, steps, peak) {
    const stepNs = steps[0].ns;
    const x = scaleOf('linear', 0, steps.length * stepNs, box.left, box.right);
    const y = scaleOf('linear', 0, peak, box.bottom, box.top);
    const edge = index => Math.round(x(index * stepNs));
    drawYAxis(ctx, box, y, compact, 'warps');
    steps.forEach(({mean_warps: warps}, index) => {
        const width = edge(index + 1) - edge(index);
        fillRect(ctx, 'presence', edge(index), y(warps), width, box.bottom - y(warps));
        if (pauseAfter(steps, index)) fillRect(ctx, 'alert', edge(index), box.top - 7, width, 4);
    });
    const hasPauses = steps.some((_, index) => pauseAfter(steps, index));
    const title = hasPauses ? 'time in launches; marks at the top are pauses between them, cut out' : 'time';
    drawXAxis(ctx, box, x, time, title);
    return atX => {
        const index = clamp(Math.floor(x.valueAt(atX) / stepNs), 0, steps.length - 1);
        return {
            title: `${decimal(steps[index].mean_warps, 2)} warps`,
            rows: [
                ['start', time(steps[index].start_ns, stepNs)],
                ['mean over', time(stepNs)],
                ['pause cut out', pauseAfter(steps, index) > 0 && time(pauseAfter(steps, index))],
            ],
        };
    };
}

// `occupancies` are the rows of sched's occupancy: each GPU's whole SM, then its schedulers.
export function occupancyPanel(occupancies, timeline) {
    const nameOf = ({device, scheduler}) =>
        (hasManyDevices ? `GPU ${identifier(device)} · ` : '') +
        (scheduler === null ? 'whole SM' : `scheduler ${scheduler}`);
    let [steps, peak] = [[], 0];
    const chart = new Chart('occupancy', {left: 52, top: 26, right: 12, bottom: 40}, (ctx, box) =>
        drawOccupancy(ctx, box, steps, peak),
    );
    const picture = el('div');
    function show(occupancy) {
        const own = timeline.filter(
            ({device, scheduler}) => device === occupancy.device && scheduler === occupancy.scheduler,
        );
        if (own.length)
            [steps, peak] = [own, Math.max(1, occupancy.max_warps, maxOf(own.map(step => step.mean_warps)))];
        const summary = `${decimal(occupancy.mean_warps, 1)} warps on average while an SM is busy, and ${decimal(occupancy.max_warps)} at most`;
        fill(picture, own.length && chart.canvas, note(`${summary}.`));
        if (own.length) chart.show(`Resident warps over time, ${nameOf(occupancy)}: ${summary}`, 130);
    }
    show(occupancies[0]);
    return {picture, control: menu('Warps of', occupancies.map(nameOf), index => show(occupancies[index]))};
}
