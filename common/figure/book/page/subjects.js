// The list of subjects, and the panel with one subject's haplotype and genotype.
/* global addSaveButton, addSubjectLinks, addTable, addressOf, countCalls, geneOf, geneOrder,
   groupBy, naturalOrder, saveRows, shownRows, verdictOf */
/* exported drawSubjects, drawSubject */
'use strict';

// By allele number, and light enough for black text; those of gnuplot/alleles.gp.
const TILE_COLOURS =
    ['#44bb99', '#eedd88', '#ffaabb', '#bbcc33', '#ccbbee', '#aaaa00', '#99ddff', '#ddbb99'];

// A deletion is of one chromosome, which its anchor allele names.
function deletionsOf(subject) {
    const deleted = subject.haplotype.filter(row => row.state === 'deleted');
    return [...groupBy(deleted, row => row.gene)].map(([gene, rows]) =>
        `${gene} (${rows.map(row => row.anchor).join(' and ')})`);
}

function drawSubjects(page) {
    const { subjects } = page.cohort;
    const view = d3.select('#subjects-view').text('');
    const head = view.append('div').attr('class', 'head');
    head.append('h2').text(subjects.length ? 'Subjects' : 'No subjects');
    if (!subjects.length) {
        return;
    }
    addSaveButton(head, 'Save table', () => saveRows('subjects.tsv', shownRows(view)));
    view.append('p').text('Each subject\'s alleles. An ambiguous one shares its sequence with ' +
        'another, and the subject has at least one of them. The anchor\'s two alleles name the ' +
        'chromosomes; a gene that is deleted from one is still carried on the other.');
    const rows = addTable(view, ['Subject', 'Carried', 'Ambiguous', 'Undecided', 'Novel', 'Anchor',
        'Deleted from one chromosome'], subjects);
    addSubjectLinks(rows.append('td'), subject => [subject], page.place);
    const addCount = count => rows.append('td').attr('class', 'number').text(count);
    for (const verdict of ['carried', 'ambiguous', 'undecided']) {
        addCount(subject => countCalls(subject.calls, verdict));
    }
    addCount(subject => countCalls(subject.calls.filter(call => call.allele.novel), 'carried'));
    rows.append('td').text(subject =>
        [...new Set(subject.haplotype.map(row => row.anchor))].join(', '));
    rows.append('td').text(subject => deletionsOf(subject).join(', '));
}

function withoutGene(name, gene) {
    if (name === gene) {
        return 'unnumbered';
    }
    return name.startsWith(`${gene}*`) ? name.slice(gene.length) : name;
}

function alleleTile(name, gene, subject) {
    const number = Number((/\*(\d+)/.exec(name) || [0, 1])[1]);
    const novel = subject.calls.some(({ allele }) => allele.novel && allele.name === name);
    return {
        text: withoutGene(name, gene) + (novel ? ' (novel)' : ''),
        colour: TILE_COLOURS[(number + TILE_COLOURS.length - 1) % TILE_COLOURS.length],
    };
}

// The reads show one of `names`, or of the alleles identical to them, and do not tell which.
function ambiguousTile(names, gene, subject) {
    const identical = subject.calls.filter(call => names.includes(call.allele.name))
        .flatMap(call => call.identicalTo.split(',')).filter(Boolean);
    const choices = [...new Set([...names, ...identical])].map(name => withoutGene(name, gene));
    const text = choices.length > 1 ? choices.join(' or ') : `${choices[0]} or another gene's`;
    return { text, style: 'ambiguous' };
}

function phasedTiles(row, subject) {
    if (!row) {
        return [];
    }
    if (row.state !== 'present') {
        return [{ text: row.state, style: row.state === 'deleted' ? 'deleted' : 'unknown' }];
    }
    const names = row.alleles.split(',');
    return row.ambiguous ? [ambiguousTile(names, row.gene, subject)]
        : names.map(name => alleleTile(name, row.gene, subject));
}

function addTiles(cells, tilesOf) {
    cells.selectAll('span').data(tilesOf).enter().append('span')
        .attr('class', tile => `tile ${tile.style || ''}`)
        .style('background', tile => tile.colour)
        .text(tile => tile.text);
}

function addGeneRows(parent, headings, genes, cluster) {
    const current = new Set(cluster ? cluster.alleles.map(allele => allele.gene) : []);
    const rows = addTable(parent, ['Gene', ...headings], [...genes].sort(geneOrder))
        .classed('current', gene => current.has(gene));
    rows.append('td').text(gene => gene);
    return rows;
}

function phaseText(row) {
    if (!row || row.reads === null) {
        return null;
    }
    return `reads ${row.reads}${row.confidence === null ? '' : `, confidence ${row.confidence}`}`;
}

// A table for each anchor gene, since each locus has its own.
function drawHaplotype(parent, { subject, cluster }) {
    if (!subject.haplotype.length) {
        parent.append('p').attr('class', 'quiet')
            .text('None was given for this subject. Phasing needs a heterozygous J or D gene.');
    }
    for (const phased of groupBy(subject.haplotype, row => geneOf(row.anchor)).values()) {
        const anchors = [...new Set(phased.map(row => row.anchor))].sort(naturalOrder);
        const genes = groupBy(phased, row => row.gene);
        const rows = addGeneRows(parent, anchors, genes.keys(), cluster);
        for (const anchor of anchors) {
            const rowOf = gene => genes.get(gene).find(row => row.anchor === anchor);
            const cells = rows.append('td').attr('title', gene => phaseText(rowOf(gene)));
            addTiles(cells, gene => phasedTiles(rowOf(gene), subject));
        }
    }
}

function genotypeTile(call) {
    const { allele: { name }, gene, subject } = call;
    if (verdictOf(call) === 'undecided') {
        return { text: `${withoutGene(name, gene)}?`, style: 'unknown' };
    }
    return call.identicalTo ? ambiguousTile([name], gene, subject)
        : alleleTile(name, gene, subject);
}

function drawGenotype(parent, { subject, cluster }) {
    const genes = groupBy(subject.calls.filter(call => verdictOf(call) !== 'absent'),
        call => call.gene);
    const rows = addGeneRows(parent, ['Alleles (? if undecided)'], genes.keys(), cluster);
    addTiles(rows.append('td'), gene => genes.get(gene).map(genotypeTile));
}

function drawSubject({ place }) {
    const panel = d3.select('#subject').property('hidden', !place.subject);
    const { scrollTop } = panel.node();
    panel.text('');
    if (!place.subject) {
        return;
    }
    const top = panel.append('div').attr('class', 'head');
    top.append('h2').text(place.subject.name);
    top.append('a').attr({ class: 'close', href: addressOf({ ...place, subject: null }) })
        .text('Close (Esc)');
    for (const [name, title, draw] of [
        ['haplotype', 'Haplotype, before any edit', drawHaplotype],
        ['genotype', 'Genotype, by the thresholds in force', drawGenotype]]) {
        const head = panel.append('div').attr('class', 'head');
        const box = panel.append('div').attr('class', name);
        head.append('h3').text(title);
        draw(box, place);
        if (shownRows(box).length) {
            addSaveButton(head, 'Save table', () =>
                saveRows(`${place.subject.name}_${name}.tsv`, shownRows(box)));
        }
    }
    panel.node().scrollTop = scrollTop;
}
