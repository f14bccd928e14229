// The tables that came with the book; numbers and tables as text. Nothing here touches the page.
/* global obtain */
/* exported counted, groupBy, hasColumns, isNumber, numberOf, percent, readTable, rounded,
   sampleOf, signed, tabSeparated, whole */
'use strict';

// A table of book.c gains `records`, its rows as objects. An empty file has no header.
function readTable({ file, header = [], rows = [], total = 0 }) {
    const records = rows.map(row => Object.fromEntries(header.map((name, i) => [name, row[i]])));
    return { file, header, rows, total, records };
}

function hasColumns(table, names) {
    return names.split(' ').every(name => table.header.includes(name));
}

// A Map from each key to its items, in the order of first appearance.
function groupBy(items, keyOf) {
    const groups = new Map();
    items.forEach(item => obtain(groups, keyOf(item), () => []).push(item));
    return groups;
}

function sampleOf(record) {
    return [record.subject || record.subject_id, record.sample || record.sample_id]
        .filter(Boolean).filter((name, i, names) => name !== names[i - 1]).join(', ');
}

function isNumber(text) {
    return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text);
}

// NaN for a null.
function numberOf(text) {
    return isNumber(text) ? Number(text) : NaN;
}

function rounded(value, digits) {
    const short = Number(value.toPrecision(digits));
    return short !== 0 && Math.abs(short) < 1e-4 ? short.toExponential() : String(short);
}

function whole(value) {
    return Math.round(value).toLocaleString('en');
}

// Only all is 100%, and only none is 0%.
function percent(share) {
    if (share > 0.999 && share < 1) {
        return 'over 99.9%';
    }
    return share > 0 && share < 0.001 ? 'under 0.1%' : `${Number((100 * share).toFixed(1))}%`;
}

function signed(value) {
    const size = Math.abs(value).toFixed(2);
    return Number(size) === 0 ? size : `${value < 0 ? '−' : '+'}${size}`;
}

function counted(count, noun) {
    return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
function tabSeparated(rows) {
    const cell = value => {
        const text = String(value).replace(/[\t\r\n]+/g, '; ');
        const inert = /^\s*[-=+@]/.test(text) && !isNumber(text) ? `'${text}` : text;
        return inert.startsWith('"') ? `"${inert.replace(/"/g, '""')}"` : inert;
    };
    return rows.map(row => `${row.map(cell).join('\t')}\n`).join('');
}
