# Describes the study in OUT/work. make sees only plain names; users' text stays in these records.
#
#   plan.mk                 the names of the subjects, samples and parts
#   steps/NAME              a step's script, below the settings that it uses
#   names, cells/names      the subjects; the samples of single cells
#   subjects/ID/names       a subject's name, samples and parts;  levels.tsv: its samples' groups
#   samples/ID/names        a sample's name and files, with their sizes and times
#   parts/ID/names          a shard of a sample's reads, or all of a small one
#   inputs/ID/              what a file holds
#   provenance.tsv, warnings.tsv
#
# A record is rewritten only if its text changes, and so make redoes only what depends on it.
# shellcheck disable=SC2034 # the driver's parts share their variables

changed=()
declare -A definition # a setting as a line of bash, with the checksum of any file that it names

# record PATH TEXT
record() {
    local path=$work/$1 old=
    if [ -e "$path" ]; then
        IFS= read -r -d '' old <"$path" || true
        [ "$old" != "$2" ] || return 0
    fi
    changed+=("$path")
    [ -z "$dry_run" ] || return 0
    [ -d "${path%/*}" ] || mkdir -p "${path%/*}"
    printf %s "$2" >"$path"
}

# define NAME WORD...: an array for the steps. A change to a file that it names is a change to it.
define() {
    local name=$1 word sum
    shift
    definition[$name]="$name=(${*@Q})"$'\n'
    for word; do
        [ -f "$word" ] || word=${word#*=}
        [ -f "$word" ] || continue
        protect "$word"
        sum=$(sha256sum <"$word")
        definition[$name]+="# SHA-256 ${sum%% *}"$'\n'
        provenance+="${name/GERMLINE/germline} file"$'\t'"$word (SHA-256 ${sum%% *})"$'\n'
    done
}

define_settings() {
    local name words
    provenance=$'item\tvalue\nigsieve\t'$STUDY_VERSION$'\n'
    for name in BY KEEP GERMLINE_READS TREES "${FILTERS[@]}"; do
        provenance+=${setting[$name]:+$name$'\t'${setting[$name]}$'\n'}
    done
    for name in "${FILTERS[@]}"; do
        words=()
        if [ -n "${setting[$name]}" ]; then
            bash -n <<<"words=(${setting[$name]})" 2>/dev/null ||
                refuse "$name must be options quoted as for the shell, and is: ${setting[$name]}"
            eval "words=(${setting[$name]})"
        fi
        define "$name" "${words[@]}"
    done
    define GERMLINE "${germline[@]}"
    define CELLS ${setting[CELLS]:+"${setting[CELLS]}"}
    for name in FORMAT GERMLINE_READS TREES; do
        definition[$name]="$name=${setting[$name]:-0}"$'\n'
    done
}

# The user's scripts take the place of those with the same name.
record_steps() {
    local script text name head library
    library=$(cat "$STUDY"/driver/step.bash "$STUDY"/awk/* | cksum)
    for script in "$STUDY"/steps/*; do
        if [[ -n ${setting[STEPS]} && -f ${setting[STEPS]}/${script##*/} ]]; then
            script=${setting[STEPS]}/${script##*/}
            protect "$script"
            provenance+=$'own step\t'"$script (SHA-256 $(sha256sum <"$script" | cut -c 1-64))"$'\n'
        fi
        IFS= read -r -d '' text <"$script" || true
        head="# igsieve $STUDY_VERSION, $library"$'\nsource "$STUDY/driver/step.bash"\n'
        for name in GERMLINE CELLS FORMAT GERMLINE_READS TREES KEEP BY BY_READS "${FILTERS[@]}"; do
            [[ $text != *[\$\{\#]"$name"[!A-Z_]* ]] || head+=${definition[$name]}
        done
        record "steps/${script##*/}" "$head$text"
    done
}

# Sets owner and key to the plain names of a subject and of its sample.
name_sample() {
    identify "$1"
    owner=$id
    identify "$2"
    key=$owner.$id
    [ -z "${names[samples/$key]:-}" ] || return 0
    [ -n "${samples_of[$owner]:-}" ] || subjects+=("$owner")
    samples_of[$owner]+=" $key"
    names[subjects/$owner]="subject=${1@Q}"$'\n'
    names[samples/$key]="subject=${1@Q} sample=${2@Q}"$'\n'
}

# Takes in one line of samples.awk.
take_line() {
    case $1 in
    by)
        by+=("$3")
        [[ $2 == cells || $3 =~ ^(isotype|subclass|c_call)$ ]] || keep+=("$3")
        return
        ;;
    warning)
        warnings+=$'\t\tsheet\tigsieve-study\twarning\t'$2$'\t'$3$'\t'$3$'\n'
        return
        ;;
    esac
    name_sample "$2" "$3"
    case $1 in
    cells) cell_samples+=" $key" ;;
    level) levels[$owner]+=$3$'\t'$4$'\t'$5$'\n' ;;
    file)
        sources[$key]+="# $5 $6"$'\n'
        bytes_of[$key]=$((${bytes_of[$key]:-0} + ${6% *}))
        provenance_of_files+=$'input\t'"$3 of $2: ${4#"$sheet_folder"/} (${6% *} bytes)"$'\n'
        path_of[$5]=$4
        ;;
    part)
        plan+="tables.$key += $work/inputs/$4/parts"$'\n'
        is_split[$4]=yes
        bytes_of[$key]=0
        ;;
    input)
        [ "$4" != junctions ] || has_junctions[$owner]=yes
        sources[$key]+="inputs+=(${4@Q} ${5@Q} ${6@Q} ${7@Q})"$'\n'
        ;;
    esac
}

record_subject() {
    local owner=$1 key shard shards parts=
    for key in ${samples_of[$owner]}; do
        record "samples/$key/names" "${names[samples/$key]}${sources[$key]}"
        bytes=${bytes_of[$key]}
        shards=$((bytes ? (bytes - 1) / setting[SHARD_BYTES] + 1 : 1))
        for ((shard = 1; shard <= shards; shard++)); do
            record "parts/$key.$shard/names" \
                "${names[samples/$key]}shard=$shard shards=$shards"$'\n'
            parts+=" $key.$shard"
        done
    done
    names[subjects/$owner]+="samples=(${samples_of[$owner]}) parts=($parts)"$'\n'
    names[subjects/$owner]+="has_junctions=${has_junctions[$owner]:-}"$'\n'
    record "subjects/$owner/names" "${names[subjects/$owner]}"
    record "subjects/$owner/levels.tsv" $'sample\tfactor\tlevel\n'"${levels[$owner]:-}"
    plan+="SUBJECTS += $owner"$'\n'"SAMPLES +=${samples_of[$owner]}"$'\n'
    plan+="samples.$owner =${samples_of[$owner]}"$'\n'"parts.$owner =$parts"$'\n'
}

record_inputs() {
    local id owners
    for id in "${!probed[@]}"; do
        [ -n "$dry_run" ] || record "inputs/$id/contents" "${probed[$id]}"
    done
    for id in "${!is_split[@]}"; do
        owners=${probed[$id]#*$'\n'*$'\n'}
        record "inputs/$id/owners" $'owner\n'"$owners"$'\n'
        record "inputs/$id/names" "file=${path_of[$id]@Q} # ${probed[$id]%%$'\n'*}"$'\n'
    done
}

record_study() {
    local -A names samples_of sources bytes_of levels has_junctions path_of is_split
    local subjects=() by=() keep=() cells column columns='' provenance_of_files=''
    local cell_samples=''
    local warnings=$'subject\tsample\tstep\tprogram\tkind\tname\tgroup\tvalue\n'
    printf -v plan '%s\n' "override OUT = ${setting[OUT]}" 'SUBJECTS =' 'SAMPLES ='
    define_settings
    IFS=, read -r -a keep <<<"${setting[KEEP]}"
    while IFS=$US read -r -a cells; do
        take_line "${cells[@]}" '' ''
    done <<<"${study//$'\t'/$US}"
    for column in "${keep[@]}"; do
        columns+=",$column?"
    done
    definition[KEEP]="KEEP=${columns@Q}"$'\n'
    definition[BY]="BY=${setting[BY]@Q}"$'\n'
    definition[BY_READS]="BY_READS=(${by[*]@Q})"$'\n'

    record_steps
    record_inputs
    for owner in "${subjects[@]}"; do
        record_subject "$owner"
    done
    plan+="CELL_SAMPLES =$cell_samples"$'\n'
    record cells/names "samples=($cell_samples)"$'\n'
    record names "subjects=(${subjects[*]}) has_cells=${cell_samples:+yes}"$'\n'
    record provenance.tsv "$provenance$provenance_of_files"
    record warnings.tsv "$warnings"
    record plan.mk "$plan"
    if [[ -n $first_sheet && -z $dry_run ]]; then
        record first_sheet.tsv "$first_sheet"$'\n'
        cmp -s "$work/first_sheet.tsv" "$sheet" || cp "$work/first_sheet.tsv" "$sheet"
        say "wrote $sheet; to say whose each sample is, or to add groups, edit it and run again"
    fi
}
