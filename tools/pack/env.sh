# shellcheck shell=bash
# Source this to run the programs of the folder that tools/pack.sh made.
WARPCLOCK_PACK=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
PATH=$WARPCLOCK_PACK/build/bin:$PATH
LD_LIBRARY_PATH=$WARPCLOCK_PACK/libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# The toolkit need not be where it was on the machine that built them.
if command -v nvcc >/dev/null; then
    LD_LIBRARY_PATH+=$(nvcc=$(realpath "$(command -v nvcc)") && printf ':%s' "${nvcc%/bin/*}"/{,extras/CUPTI/}lib64)
fi
PYTHONPATH=$WARPCLOCK_PACK/build/python${PYTHONPATH:+:$PYTHONPATH}
export WARPCLOCK_PACK PYTHONPATH PATH LD_LIBRARY_PATH
