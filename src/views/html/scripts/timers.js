// The host's timers, the streams' and those of whole kernels.

import {chip} from './colours.js';
import {numberColumn} from './columns.js';
import {clipped, el, heading} from './dom.js';
import {emit, on} from './events.js';
import {time} from './format.js';
import {TIMER_TITLES, timers} from './model.js';
import {statsColumns} from './stats_columns.js';
import {Table} from './table.js';

const TIMER_HINTS = {
    host: 'Elapsed time on a thread, with the timers inside it',
    stream: 'Elapsed time on a stream, with the timers inside it',
    kernel: 'Elapsed time of each whole kernel, with markers or without',
};

function timerTable(list) {
    const name = timer => el('div.name', chip(timer.colour), clipped(timer.name));
    const table = new Table(
        list,
        [
            {head: 'timer', isText: true, key: timer => timer.name, cell: name},
            numberColumn('time', timer => timer.ns?.sum ?? null, time),
            ...statsColumns(list, timer => timer.colour),
        ],
        timer => emit('section', timer),
    );
    on('section', section => table.mark(section));
    return table.node;
}

export function timersPart() {
    if (!timers.length) return null;
    return Object.entries(TIMER_TITLES).map(([kind, title]) => {
        const list = timers.filter(timer => timer.kind === kind);
        return list.length && [heading(title, TIMER_HINTS[kind]), timerTable(list)];
    });
}
