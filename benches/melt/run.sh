#!/usr/bin/env bash
# Prints the milliseconds of a whole step of the melt in GROMACS and in LAMMPS, on one thread, once it has melted.
# Needs gmx and lmp_serial on the PATH, as conda-forge's gromacs and lammps install them.
set -euo pipefail
inputs=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

gromacs() {
    gmx -nobackup grompp -f "$2" -c crystal.gro -p "$inputs/melt.top" -o melt.tpr >>log 2>&1
    gmx -nobackup mdrun -deffnm melt -nt 1 -resetstep 200 -noconfout >>log 2>&1
    awk -v name="$1" '$1 == "Time:" { print name, $3 }' melt.log # The seconds of 1,000 steps.
}

gmx genconf -f "$inputs/cell.gro" -nbox 20 20 20 -o crystal.gro >log 2>&1
gromacs "GROMACS, with a skin of 0.3:" "$inputs/melt.mdp"
grep -v '^verlet-buffer-tolerance\|^rlist\|^nstlist' "$inputs/melt.mdp" >tuned.mdp
gromacs "GROMACS, with the buffer that it chooses:" tuned.mdp
lmp_serial -in "$inputs/melt.lammps" -suffix opt -log none |
    awk '/^Loop time/ { ms = 1000 * $4 / $9 } END { print "LAMMPS:", ms }'
