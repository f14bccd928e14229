# An even sample of `wanted` clones, from their clone_id and productive in sorted order, read twice.
# Clones without a productive member are the control, and are rare in real reads, so they get at
# least a tenth of the places.

function share_places(    all) {
    all = count["control"] + count["other"]
    places["control"] = int(wanted * (10 * count["control"] > all ? count["control"] / all : 0.1))
    if (places["control"] > count["control"] || all <= wanted)
        places["control"] = count["control"]
    places["other"] = wanted - places["control"]
}

# The first reading counts each kind, and the second takes its clones at even steps.
function end_clone(    i) {
    if (clone == "")
        return
    if (reading == 1) {
        count[kind]++
        return
    }
    i = seen[kind]++
    if (int((i + 1) * places[kind] / count[kind]) > int(i * places[kind] / count[kind]))
        print clone, "T"
}

FNR == 1 {
    CLONE = at["clone_id"]
    PRODUCTIVE = at["productive"]
    end_clone()
    clone = ""
    if (++reading == 2) {
        share_places()
        print "clone_id", "sampled"
    }
    next
}

$CLONE != clone {
    end_clone()
    clone = $CLONE ""
    kind = "control"
}

$PRODUCTIVE != "F" { kind = "other" }

END { end_clone() }
