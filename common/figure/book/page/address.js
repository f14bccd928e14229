// Each view has an address, and the address alone says what is shown:
//     #VIEW    #CHAPTER/FILE    #subjects/NAME    #clusters/NAME    #clusters/NAME?subject=NAME
// A cluster may also be named by one of its genes or alleles, and then "clusters/" may be left out.
/* global geneOf */
/* exported addressOf, findPlace, matchingClusters */
'use strict';

// A place is {view, exhibit, cluster, subject}.
function addressOf({ view, exhibit, cluster, subject }) {
    const part = (sign, item) => (item ? sign + encodeURIComponent(item.name) : '');
    return `#${exhibit ? exhibit.chapter : view}${part('/', exhibit || cluster)}${
        part(cluster ? '?subject=' : '/', subject)}`;
}

function namesOf(cluster) {
    const alleles = cluster.alleles
        .flatMap(allele => [allele.name, allele.ascName, ...allele.iuisNames]);
    return [cluster.name, ...alleles, ...alleles.map(geneOf), cluster.novel ? 'novel' : '']
        .map(name => name.toLowerCase());
}

// [{cluster, rank}], the best first: whole names (rank 0), then their starts, then any part. Of a
// gene's several clusters the one with most reads leads.
function matchingClusters(cohort, text) {
    const wanted = text.trim().toLowerCase();
    const tests = [name => name === wanted, name => name.startsWith(wanted),
        name => name.includes(wanted)];
    const reads = ({ cluster }) => d3.sum(cluster.alleles
        .filter(allele => [allele.name, ...allele.iuisNames]
            .some(name => geneOf(name).toLowerCase() === wanted))
        .flatMap(allele => allele.calls), call => call.count);
    return cohort.clusters
        .map(cluster => ({ cluster, rank: tests.findIndex(test => namesOf(cluster).some(test)) }))
        .filter(({ rank }) => rank >= 0)
        .sort((a, b) => a.rank - b.rank || (a.rank === 0 ? reads(b) - reads(a) : 0));
}

function decoded(text) {
    try {
        return decodeURIComponent(text);
    } catch (error) {
        return text; // a lone %, as typed
    }
}

function missing(what, name, near = []) {
    return { view: 'missing', problem: `This book has no ${what} “${name}”.`, near };
}

function withSubject(place, cohort, name) {
    const subject = cohort.subjects.find(one => one.name === name);
    return name && !subject ? missing('subject', name) : { ...place, subject };
}

// `others` are further clusters that have the name.
function clusterPlace(page, name) {
    const { clusters } = page.cohort;
    if (!name) {
        const cluster = page.lastCluster || clusters.find(one => one.seen) || clusters[0];
        return { view: 'clusters', cluster, others: [] };
    }
    const own = clusters.find(cluster => cluster.name === name);
    const matches = own ? [{ cluster: own, rank: 0 }] : matchingClusters(page.cohort, name);
    const [cluster, ...others] = matches.filter(match => !match.rank).map(match => match.cluster);
    return cluster ? { view: 'clusters', cluster, others, asked: name }
        : missing('page, cluster, gene or allele', name, matches.map(match => match.cluster));
}

function findPlace(page, hash) {
    const [path, subject = ''] = hash.replace(/^#/, '').split('?subject=');
    const [head, ...rest] = path.split('/');
    const view = head.toLowerCase() || 'summary';
    const name = decoded(rest.join('/'));
    if (view === 'subjects') {
        return withSubject({ view }, page.cohort, name);
    }
    if (view === 'clusters' || !page.views.has(view)) {
        const place = clusterPlace(page, view === 'clusters' ? name : decoded(path));
        return place.cluster ? withSubject(place, page.cohort, decoded(subject)) : place;
    }
    const exhibit = page.exhibits.find(one => one.chapter === view && one.name === name);
    return name && !exhibit ? missing('figure or table', name) : { view, exhibit };
}
