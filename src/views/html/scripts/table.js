// A table that sorts by any column.

import {el, fill} from './dom.js';
import {decimal} from './format.js';
import {compareKeys} from './numbers.js';

const ROWS_AT_FIRST = 24;

// A column is {head, help, key(item), cell(item, isSorted), isText}; one with no key does not sort. A false one is
// skipped. A click on a head sorts by it, a second reverses that, and a third brings back the order of `items`.
export class Table {
    constructor(items, columns, onChoose) {
        Object.assign(this, {items, onChoose, columns: columns.filter(Boolean), limit: ROWS_AT_FIRST, direction: 0});
        this.heads = this.columns.map(column =>
            el(
                column.isText ? 'th.text' : 'th',
                {scope: 'col'},
                column.key
                    ? el('button', {title: column.help ?? '', onclick: () => this.sort(column)}, column.head)
                    : column.head,
            ),
        );
        this.body = el('tbody');
        this.more = el(
            'button.more',
            {onclick: () => this.update({limit: Infinity})},
            `Show all ${decimal(items.length)} rows`,
        );
        this.node = el('div', el('div.scroller', el('table', el('thead', el('tr', this.heads)), this.body)), this.more);
        this.update();
    }

    sort(column) {
        const first = column.isText ? 1 : -1;
        const direction = column !== this.sorted ? first : this.direction === first ? -first : 0;
        this.update({sorted: direction ? column : null, direction});
    }

    update(changes) {
        const {sorted, direction, items} = Object.assign(this, changes);
        const order = sorted ? [...items].sort((a, b) => compareKeys(sorted.key(a), sorted.key(b), direction)) : items;
        this.heads.forEach((head, index) =>
            head.setAttribute(
                'aria-sort',
                this.columns[index] !== sorted ? 'none' : direction > 0 ? 'ascending' : 'descending',
            ),
        );
        this.rows = new Map(order.slice(0, this.limit).map(item => [item, this.row(item)]));
        fill(this.body, [...this.rows.values()]);
        this.more.hidden = items.length <= this.limit;
        this.mark(this.marked);
        return this;
    }

    row(item) {
        const choose = () => this.onChoose(item);
        const events = this.onChoose
            ? {tabindex: 0, onclick: choose, onkeydown: ({key}) => key === 'Enter' && choose()}
            : {};
        return el(
            'tr',
            events,
            this.columns.map(column => el(column.isText ? 'td.text' : 'td', column.cell(item, !!this.sorted))),
        );
    }

    mark(item) {
        this.marked = item;
        this.rows.forEach((row, other) => row.setAttribute('aria-current', other === item));
    }
}
