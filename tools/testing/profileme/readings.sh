# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Settings of the model that between them give every reading of what the manuals leave open, and
# every awkward timing. The model's defaults are the reading called "usual".

declare -A READINGS=(
	[usual]=''
	[held]='hold-percent=50 hold-until=wrperfmon stray-percent=10 undefined-bits=set mispredict-type=0
		disabled-window=finish written-window=survive'
	[entry]='hold-percent=30 hold-until=entry undefined-bits=random mispredict-type=6 window-counter=1
		disabled-window=suspend written-status=clear selected-counts=clear squashed=late-kill'
	[switch]='hold-percent=50 hold-until=switch undefined-bits=clear early-kill-pc=wrong squashed=retired
		disabled-window=suspend written-window=survive'
	[exit]='hold-percent=50 hold-until=exit interrupt-delay=300 pick=input stray-percent=50'
	[slow]='window-stretch=300 stray-percent=50 written-status=clear'
)

# reading NAME: the lab's options for it.
reading() {
	local setting
	for setting in ${READINGS[$1]}; do printf -- '--model %s ' "$setting"; done
}
