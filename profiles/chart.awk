# Draws time by phase as SVG from `tracy-csvexport -e` files named SCENE-STRATEGY.self.csv.
# Fails if the phase zones cover too little of a frame.

BEGIN {
    FS = ","
    LEAST_COVERAGE = 95
    WIDTH = 860; LEFT = 160; LONGEST_BAR = 500; TOP = 80; PITCH = 32
    COLORS = split("#0072b2 #56b4e9 #009e73 #f0e442 #e69f00 #d55e00 #cc79a7 #332288 #999933 #882255", palette, " ")
    # Known zones keep the order in which a frame runs them; any others follow.
    zones = split("check,layout,keys,sort,sweep,build,walk,narrow circles,join", order, ",")
    for (z = 1; z <= zones; z++) listed[order[z]] = 1
}

FNR == 1 {
    name = FILENAME
    sub(/.*\//, "", name); sub(/\..*/, "", name); sub(/-/, ", ", name)
    label[++runs] = name
    next
}

{
    ns[runs, $1] += $4
    total[runs] += $4
    seen[$1] = 1
    if ($1 == "frame") frames[runs] += $6
    else if (!($1 in listed)) { listed[$1] = 1; order[++zones] = $1 }
}

function milliseconds(run, time) { return time / frames[run] / 1e6 }

function box(x, y, width, height, fill) {
    printf "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>\n", x, y, width, height, fill
}

END {
    order[++zones] = "frame"
    for (r = 1; r <= runs; r++) if (milliseconds(r, total[r]) > slowest) slowest = milliseconds(r, total[r])
    height = TOP + PITCH * runs + 8
    printf "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%d'", WIDTH, height, WIDTH
    print " font-family='sans-serif' font-size='12' fill='#212529'>"
    box(0, 0, WIDTH, height, "white")
    printf "<text x='16' y='26' font-size='16' font-weight='bold'>Mean time by phase: %d,000 circles, one thread</text>\n", bodies / 1000

    x = 16
    for (z = 1; z <= zones; z++) if (order[z] in seen) {
        color[z] = z == zones ? "#ced4da" : palette[used++ % COLORS + 1]
        name = z == zones ? "in no phase" : order[z]
        box(x, 46, 12, 12, color[z])
        printf "<text x='%d' y='56'>%s</text>\n", x + 17, name
        x += 32 + 6.5 * length(name)
    }

    for (r = 1; r <= runs; r++) {
        x = LEFT; y = TOP + PITCH * (r - 1)
        printf "<text x='%d' y='%d' text-anchor='end' font-size='13'>%s</text>\n", LEFT - 10, y + 15, label[r]
        for (z = 1; z <= zones; z++) if ((r, order[z]) in ns) {
            width = LONGEST_BAR * milliseconds(r, ns[r, order[z]]) / slowest
            box(x, y, width, 22, color[z])
            x += width
        }
        coverage = 100 - 100 * ns[r, "frame"] / total[r]
        printf "<text x='%.1f' y='%d'>%.2f ms, %.1f%% in phases</text>\n", x + 6, y + 15, milliseconds(r, total[r]), coverage
        if (coverage < LEAST_COVERAGE) {
            printf "error: %s: phase zones cover only %.1f%% of a frame\n", label[r], coverage > "/dev/stderr"
            failed = 1
        }
    }
    print "</svg>"
    exit failed
}
