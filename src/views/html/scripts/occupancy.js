// Resident warps over time on a GPU's mean SM, or on one of its schedulers.

// The steps leave out the pauses between launches, so a step's start may jump.
function pauseAfter(steps, index) {
    const [step, next] = [steps[index], steps[index + 1]];
    return next ? Math.round(next.start_ns - step.start_ns - step.ns) : 0;
}

function drawOccupancy(pen, box, steps, peak) {
    const stepNs = steps[0].ns;
    const x = scaleOf('linear', 0, steps.length * stepNs, box.left, box.right);
    const y = scaleOf('linear', 0, peak, box.bottom, box.top);
    const edge = index => Math.round(x(index * stepNs));
    drawYAxis(pen, box, y, short, 'warps');
    steps.forEach(({mean_warps: warps}, index) => {
        const width = edge(index + 1) - edge(index);
        block(pen, 'presence', edge(index), y(warps), width, box.bottom - y(warps));
        if (pauseAfter(steps, index)) block(pen, 'alert', edge(index), box.top - 7, width, 4);
    });
    const hasPauses = steps.some((_, index) => pauseAfter(steps, index));
    const title = hasPauses ? 'time in launches; marks at the top are pauses between them, cut out' : 'time';
    drawXAxis(pen, box, x, time, title);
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

// `pools` are the rows of sched's occupancy: each GPU's whole SM, then its schedulers.
function occupancyPanel(pools, timeline) {
    const poolName = ({device, scheduler}) =>
        (hasManyDevices ? `GPU ${plain(device)} · ` : '') +
        (scheduler === null ? 'whole SM' : `scheduler ${scheduler}`);
    let [steps, peak] = [[], 0];
    const chart = new Chart('occupancy', {left: 52, top: 26, right: 12, bottom: 40}, (pen, box) =>
        drawOccupancy(pen, box, steps, peak),
    );
    const picture = el('div');
    function show(pool) {
        const own = timeline.filter(({device, scheduler}) => device === pool.device && scheduler === pool.scheduler);
        if (own.length) [steps, peak] = [own, Math.max(1, pool.max_warps, most(own.map(step => step.mean_warps)))];
        const summary = `${decimal(pool.mean_warps, 1)} warps on average while an SM is busy, and ${decimal(pool.max_warps)} at most`;
        fill(picture, own.length && chart.canvas, note(`${summary}.`));
        if (own.length) chart.show(`Resident warps over time, ${poolName(pool)}: ${summary}`, 130);
    }
    show(pools[0]);
    return {picture, control: menu('Warps of', pools.map(poolName), index => show(pools[index]))};
}
