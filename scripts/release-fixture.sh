#!/usr/bin/env bash
# Writes a tiny file of each stored format into tests/releases/VERSION, with what this release reads from them.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
moku=$root/target/release/moku
out=$root/tests/releases/$("$moku" --version | cut -d ' ' -f 2)
mkdir -p "$(dirname "$out")"
mkdir "$out" # a release's files never change
cd "$out"

printf 'format = 1\nextends = "mnk"\nname = "tiny"\n\n[parameters]\nm = 4\nn = 3\nk = 3\n' >tiny.toml
# The run is of the residual family, whose files are the smaller.
echo 'training = { least_window = 100, batch_size = 16, kept_samples = 0 }' >pattern.toml
echo 'network = { family = "residual", blocks = 1 }' | cat - pattern.toml >residual.toml
for _ in 1 2 3; do
    "$moku" train --game tiny.toml --run run --games 300 --config residual.toml --seed 1 --threads 1
done
"$moku" train --game tiny.toml --run other --games 300 --config pattern.toml --seed 1 --threads 1
checkpoints=(other/checkpoints/step-*)
mv "${checkpoints[-1]}" pattern.safetensors

# Only the networks at the end of the player are kept; the tests append them to the program of the day.
template=$(wc -c <"$root/target/release/pbrain-moku")
tail -c +$((template + 1)) run/player/pbrain-moku >player.tail
rm -r other {pattern,residual}.toml run/player run/.*.lock

# Each command runs twice, so that its output is what the stored files give.
while read -r name command; do
    read -ra words <<<"$command"
    "$moku" "${words[@]}" >/dev/null
    "$moku" "${words[@]}" --json >"$name.json"
    echo "$name $command" >>commands.txt
done <<'COMMANDS'
status status --run run
match match mcts@8 random --game tiny.toml --games 4 --seed 1 --out match
balance balance tiny.toml --runs run --seeds 1 --budgets 4,8 --games 4 --seed 1 --out study
pattern analyze --game tiny.toml --moves a1 --player pattern.safetensors@2 --top 12 --seed 1
residual analyze --game tiny.toml --moves a1 --player run@2 --top 12 --seed 1
sgf show --file match/games.sgf --game tiny.toml
COMMANDS
rm study/{.study.lock,index.html,results.*}

mkdir atlas
sed '/^id = "S2"/,$d' "$root/docs/atlas/atlas.toml" | head -n -2 >atlas/atlas.toml
"$moku" balance tic-tac-toe --atlas atlas --out work --train-for 1s --seeds 1 --games 4 --seed 1
rm -r work atlas/*.md
