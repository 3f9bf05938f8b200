#!/bin/bash
# Annotates the reports, writes them as SARIF, and sums up the map. It exits with the worst of their statuses.
set -euo pipefail
work=$RUNNER_TEMP/retryvet
mkdir -p "$work"
export RETRYVET_CACHE=$work/cache PATH=$work/bin:$PATH

for name in SARIF MAP; do
	input=INPUT_$name
	if [[ ${!input} != true && ${!input} != false ]]; then
		echo "::error::The inputs sarif and map take true or false."
		exit 2
	fi
done

# read splits at white space and expands nothing. It fails at the end of its input.
read -rd '' -a packages <<<"$INPUT_PACKAGES" || true
read -rd '' -a flags <<<"$INPUT_FLAGS" || true
# The map must see the same files as the reports.
shared=()
for i in "${!flags[@]}"; do
	case ${flags[i]#-} in
	tags=* | config=* | -tags=* | -config=*) shared+=("${flags[i]}") ;;
	tags | config | -tags | -config) shared+=("${flags[@]:i:2}") ;;
	esac
done

worst=0
run() {
	local status=0
	retryvet "$@" -- ${packages[@]+"${packages[@]}"} || status=$?
	worst=$((status > worst ? status : worst))
}

run ${flags[@]+"${flags[@]}"} -format github

if [[ $INPUT_SARIF == true ]]; then
	# It comes from the cache, and its warnings have been shown.
	run ${flags[@]+"${flags[@]}"} -format sarif >"$work/reports.sarif" 2>/dev/null
	if [[ -s $work/reports.sarif ]]; then
		echo "sarif=$work/reports.sarif" >>"$GITHUB_OUTPUT"
	fi
fi

if [[ $INPUT_MAP == true ]]; then
	run map ${shared[@]+"${shared[@]}"} -format markdown >"$work/map.md"
	if [[ -s $work/map.md ]]; then
		cat "$work/map.md" >>"$GITHUB_STEP_SUMMARY"
		echo "map=$work/map.md" >>"$GITHUB_OUTPUT"
	fi
fi
exit "$worst"
