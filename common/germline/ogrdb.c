#include "germline/ogrdb.h"

#include "germline/loader.h"

#include <curl/curl.h>
#include <jansson.h>

enum { HTTP_OK = 200, HTTP_NOT_FOUND = 404, MAX_REDIRECTS = 5, SLOWEST_BYTES_PER_SECOND = 100 };

struct Ogrdb {
    CURL *curl;
    Str root;
    Buf url, body; /* of the last request */
    char error[CURL_ERROR_SIZE];
    Arena text;
};

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    Ogrdb *ogrdb = context;
    if (ogrdb->body.len + size * count > MAX_GERMLINE_BYTES)
        return 0;
    buf_str(&ogrdb->body, (Str){bytes, size * count});
    return size * count;
}

Ogrdb *ogrdb_open(const char *url, long timeout)
{
    Ogrdb *ogrdb = xcalloc(1, sizeof *ogrdb);
    ogrdb->root = str_of(url);
    while (str_ends_with(ogrdb->root, "/"))
        ogrdb->root.len--;
    CURL *curl = ogrdb->curl = curl_global_init(CURL_GLOBAL_DEFAULT) ? NULL : curl_easy_init();
    if (!curl)
        fail("cannot start libcurl");
    bool secure = str_equal_nocase(str_slice(ogrdb->root, 0, strlen("https:")), STR("https:"));
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, (long)SLOWEST_BYTES_PER_SECOND);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "igsieve/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, ogrdb->error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, ogrdb);
    return ogrdb;
}

void ogrdb_close(Ogrdb *ogrdb)
{
    curl_easy_cleanup(ogrdb->curl);
    curl_global_cleanup();
    buf_free(&ogrdb->url);
    buf_free(&ogrdb->body);
    arena_free(&ogrdb->text);
    free(ogrdb);
}

static Str keep_member(Ogrdb *ogrdb, const json_t *object, const char *key)
{
    return keep_printable(&ogrdb->text, json_member(object, key));
}

/* Gets ROOT/germline/`path``id``ending` into ogrdb->body. False if `may_lack` and the service says
 * that it has no such set. */
static bool get(Ogrdb *ogrdb, const char *path, Str id, const char *ending, bool may_lack)
{
    char *escaped = curl_easy_escape(ogrdb->curl, id.at, (int)id.len);
    ogrdb->url.len = ogrdb->body.len = 0;
    buf_str(&ogrdb->url, ogrdb->root);
    buf_printf(&ogrdb->url, "/germline/%s%s%s", path, escaped, ending);
    curl_free(escaped);
    const char *url = buf_cstring(&ogrdb->url);
    curl_easy_setopt(ogrdb->curl, CURLOPT_URL, url);
    CURLcode fault = curl_easy_perform(ogrdb->curl);
    if (fault == CURLE_WRITE_ERROR)
        fail_at(url, 0, "the answer is over %d MB; check --url", MAX_GERMLINE_BYTES >> 20);
    if (fault)
        fail_at(url, 0, "%s; check the network and --url, or try again later",
                *ogrdb->error ? ogrdb->error : curl_easy_strerror(fault));
    long status = 0;
    curl_easy_getinfo(ogrdb->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status == HTTP_OK)
        return true;
    json_t *answer = json_loads(buf_cstring(&ogrdb->body), 0, NULL);
    Str said = keep_member(ogrdb, answer, json_object_get(answer, "error") ? "error" : "message");
    json_decref(answer);
    if (!(may_lack && status == HTTP_NOT_FOUND && str_is(said, "Set not found")))
        fail_at(url, 0, "the server answered %ld%s" STR_FORMAT "; check --url, or try again later",
                status, said.len ? ": " : "", STR_ARGS(said));
    return false;
}

/* The list under `key` in the answer. Release with json_decref(). */
static json_t *get_list(Ogrdb *ogrdb, const char *path, Str id, const char *key)
{
    get(ogrdb, path, id, "", false);
    json_t *answer = json_loads(buf_cstring(&ogrdb->body), 0, NULL);
    json_t *list = json_incref(json_object_get(answer, key));
    json_decref(answer);
    if (!json_is_array(list))
        fail_at(ogrdb->url.at, 0,
                "the answer is cut off or not OGRDB's; check --url, or try again");
    return list;
}

static void list_name(Buf *list, Str name)
{
    buf_printf(list, "%s" STR_FORMAT, list->len ? ", " : "", STR_ARGS(name));
}

/* The service gives the number alone, and its guide "NCBITAXON:9606". */
static Str taxon_number(Str id)
{
    size_t colon = str_find(id, ':');
    return colon < id.len ? str_slice(id, colon + 1, id.len) : id;
}

/* Returns the species' id, and sets *latin. */
static Str find_species(Ogrdb *ogrdb, Str name, Str *latin)
{
    Str wanted = latin_name(&ogrdb->text, name), found = {0};
    json_t *all = get_list(ogrdb, "species", STR(""), "species");
    Buf others = {0};
    for (size_t i = 0; i < json_array_size(all) && !found.len; i++) {
        Str id = keep_member(ogrdb, json_array_get(all, i), "id");
        *latin = keep_member(ogrdb, json_array_get(all, i), "label");
        list_name(&others, *latin);
        if (str_equal_nocase(*latin, wanted) || str_equal(taxon_number(id), taxon_number(name)))
            found = id;
    }
    json_decref(all);
    if (!found.len)
        fail("OGRDB has no sets of " STR_FORMAT "; it has %s", STR_ARGS(name),
             buf_cstring(&others));
    buf_free(&others);
    return found;
}

/* 2 for the strain itself; 1 for its parent or a substrain, as C57BL/6 is to C57BL/6J; else 0. */
static int strain_likeness(Str one, Str other)
{
    size_t shared = MIN(one.len, other.len);
    Str longer = one.len > shared ? one : other;
    if (!shared || !str_equal_nocase(str_slice(one, 0, shared), str_slice(other, 0, shared)))
        return 0;
    return longer.len == shared ? 2 : !ascii_digit(longer.at[shared]);
}

/* Keeps the sets that serve all strains, and for each locus those nearest to this strain. */
static void keep_strain(OgrdbSets *sets, Str strain)
{
    int nearest[N_LOCI + 1] = {0}, any = 0;
    Buf others = {0};
    for (const OgrdbSet *set = sets->at; set < sets->at + sets->len; set++) {
        nearest[set->locus] = MAX(nearest[set->locus], strain_likeness(set->strain, strain));
        any |= nearest[set->locus];
        if (set->strain.len && (set == sets->at || !str_equal(set->strain, set[-1].strain)))
            list_name(&others, set->strain);
    }
    if (!any)
        fail("OGRDB has no sets of the strain " STR_FORMAT "; it has %s", STR_ARGS(strain),
             others.len ? buf_cstring(&others) : "no strains of this species");
    buf_free(&others);
    size_t kept = 0;
    for (const OgrdbSet *set = sets->at; set < sets->at + sets->len; set++)
        if (!set->strain.len || strain_likeness(set->strain, strain) >= MAX(nearest[set->locus], 1))
            sets->at[kept++] = *set;
    sets->len = kept;
}

static int by_strain_and_name(const void *one, const void *other)
{
    const OgrdbSet *a = one, *b = other;
    int order = str_compare(a->strain, b->strain);
    return order ? order : str_compare(a->name, b->name);
}

OgrdbSets ogrdb_sets(Ogrdb *ogrdb, Str species, const char *strain)
{
    Str latin = {0};
    json_t *listed =
        get_list(ogrdb, "sets/", find_species(ogrdb, species, &latin), "germline_species");
    OgrdbSets sets = {0};
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *set = json_array_get(listed, i);
        vec_push(&sets, (OgrdbSet){keep_member(ogrdb, set, "germline_set_id"),
                                   keep_member(ogrdb, set, "germline_set_name"), latin,
                                   keep_member(ogrdb, set, "species_subgroup"),
                                   locus_of(keep_member(ogrdb, set, "locus"))});
    }
    json_decref(listed);
    sort_items(sets.at, sets.len, sizeof *sets.at, by_strain_and_name);
    if (strain)
        keep_strain(&sets, str_of(strain));
    return sets;
}

Germline *ogrdb_download(Ogrdb *ogrdb, const OgrdbSet *set, bool source)
{
    bool extended = !source && species_named(set->species) == SPECIES_HUMAN;
    if (!get(ogrdb, "set/", set->id, extended ? "/latest/airr_ex" : "/latest/airr", true))
        return NULL;
    if (!str_starts_with(str_trim(buf_view(&ogrdb->body)), "{"))
        fail_at(ogrdb->url.at, 0, "the answer is not a GermlineSet; check --url, or try again");
    return germline_from_memory(set->name.at, buf_view(&ogrdb->body), "");
}
