//! What is not on the board, in the general engine. Both networks are shown it.

use moku_games::Game;
use moku_games::parts::StateView;

/// The inputs that are the same on every cell.
pub(crate) fn global_inputs(view: StateView) -> Vec<u8> {
    let (rules, core, mut inputs) = (view.rules, &view.state.core, Vec::new());
    // Small counts matter exactly, and large ones roughly.
    let count = |count: usize| [count.min(3) as u8, (count / 4).min(6) as u8];
    let colours = || (0..rules.colours()).map(|offset| (view.mover() + offset) % rules.colours());
    inputs.extend((1..rules.colours()).map(|colour| u8::from(colour == view.mover())));
    for (steps, number) in rules.step_counts().zip(0..) {
        inputs.extend((1..steps as u8).map(|step| u8::from(core.way == Some(number) && core.step == step)));
    }
    inputs.extend([core.count.min(4), core.lifted.is_some().into(), core.stage, (core.standing != 0).into()]);
    let scores = view.scores();
    for &score in colours().filter_map(|colour| scores.get(colour)) {
        inputs.extend([(score % 4) as u8, (score / 4).min(20) as u8]);
    }
    if rules.shared.horizon > 1 || rules.shared.period > 1 {
        inputs.extend(count(core.turn.into()));
    }
    for colour in colours() {
        let hands = &core.hands[colour][..rules.shared.hands.len()];
        let captures = rules.shared.counts_captures.then_some(&core.captures[colour]);
        inputs.extend(hands.iter().chain(captures).flat_map(|&number| count(number.into())));
    }
    for (usage, &value) in rules.shared.registers.iter().zip(&core.registers) {
        match usage.values.len() as u16 {
            0 => inputs.extend(count(value.into())),
            values => inputs.extend((1..values).map(|other| u8::from(other == value))),
        }
    }
    inputs
}

/// Writes the [`crate::PatternLayout::state_inputs`], such as captures and the step of the turn.
pub fn write_state_inputs(game: &Game, inputs: &mut [f32]) {
    let state = game.state_view().map(global_inputs).unwrap_or_default();
    inputs.iter_mut().zip(state).for_each(|(input, value)| *input = value.into());
}
