// The page's data, as page.c wrote it, and what several parts work out from it.

const data = JSON.parse(document.getElementById('data').textContent);
const {run, scope} = data;

const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const least = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

// -1 stands for unknown in a flat array of numbers.
const orNull = number => (number === -1 ? null : number);

// Turns such an array into objects.
function records(numbers, columns) {
    const list = [];
    for (let at = 0; at < numbers.length; ) {
        const record = {};
        for (const column of columns) record[column] = orNull(numbers[at++]);
        list.push(record);
    }
    return list;
}

const TIMER_TITLES = {host: 'Host timers', stream: 'Stream timers', kernel: 'All kernels'};
const isTimer = section => section.kind in TIMER_TITLES;

// data.sections has the largest first, and then the timers; these two are in the report's order.
const sections = data.sections.filter(section => !isTimer(section)).sort((a, b) => a.order - b.order);
const timers = data.sections.filter(isTimer);
const sectionsById = new Map(sections.map(section => [section.id, section]));
const kernelsById = new Map(run.kernels.map((kernel, index) => [scope.kernel_ids[index], kernel]));
const hasManyKernels = scope.lengths.kernels > 1;
const hasManyDevices = run.devices.length > 1;
for (const map of data.maps.sections) sectionsById.get(map.id).map = map;

const isTimed = section => section.kind !== 'mark';
const kernelName = name => name || '(unnamed kernel)';
const groupName = ({key}) => (key === null ? `no ${run.by}` : typeof key === 'string' ? key : `${run.by} ${key}`);

function placeOf({file, line}) {
    return file && file.slice(file.lastIndexOf('/') + 1) + (line ? `:${line}` : '');
}

function smName({device, sm}) {
    return (hasManyDevices ? `GPU ${device} · ` : '') + (sm === null ? 'unknown SM' : `SM ${sm}`);
}

// A tally's bins and maps count cycles, or else picoseconds. This gives a statistic, or 'sum', in that unit.
function drawnFigure(tally, label) {
    const index = label === 'sum' ? scope.statistics.length : scope.statistics.indexOf(label);
    return tally.in_cycles ? tally.cycles[index] : Math.round(tally.ns[index] * 1e6) / 1e3;
}

// Where a log axis turns linear: at a cycle, or at a nanosecond. section_map.c does the same.
const kneeOf = tally => (tally.in_cycles ? 1 : 1000);

const binsOf = tally => records(tally.bins, ['low', 'high', 'count']);
