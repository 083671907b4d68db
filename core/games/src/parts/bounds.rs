//! What only a combination of parts can tell: whether they fit together, and whether a game or a move would ever end.

use super::crawl;
use super::prelude::*;
use super::rules::Way;
use super::step::Attached;

/// Each move is offered only if the turn can be finished, and the search for that grows as a power of this.
const MOST_DEMANDED_MOVES: usize = 3;
/// The same, for restrictions that look for a winning turn after each move.
const MOST_SEARCHED_MOVES: usize = 2;
/// Steps that cannot be told apart are looked for in this many clicks of a random game, or until it crawls.
const TRIAL_CLICKS: usize = 100;

impl Way {
    pub(super) fn check_length(&self) -> Result<()> {
        let demanded = self.steps.iter().rposition(Step::is_demanded).map_or(0, |last| last + 1);
        self.at.demand(
            self.steps[..demanded].iter().map(Step::most_ever).sum::<usize>() <= MOST_DEMANDED_MOVES,
            "a turn can demand at most 3 moves; give the step that goes past them, and any after it, \
             `if_possible = true`",
        )
    }

    /// Whether it can be played again and again without using up a cell or a piece. The other actions that can
    /// say so themselves.
    fn can_idle(&self) -> bool {
        let is_idle = |step: &Step| match step.action.name() {
            "take-black" => {
                self.when.as_ref().and_then(|when| when.stage).is_none_or(|stage| stage.get() != 1)
            }
            name => ["rotate", "give"].contains(&name),
        };
        self.when.as_ref().is_none_or(|when| when.turn.is_empty())
            && self.steps.iter().any(is_idle)
            && self.steps.iter().filter(|step| step.is_demanded()).all(is_idle)
    }
}

impl Rules {
    /// Whether parts that each bring a game nearer its end can undo each other.
    pub(super) fn cycles_in_combination(&self) -> bool {
        let shared = &self.shared;
        let refills = self.steps().any(|step| step.action.name() == "remove")
            && shared.pieces.iter().any(|&piece| shared.hand_of(piece).is_none());
        // Each player may be able to move only in turns that fall to another.
        let can_pass_for_ever = shared.period > 1 && self.ending.has_passes();
        // An effect can turn a tube back into a peg, which then takes another tube.
        let reopens = self.steps().any(|step| step.action.name() == "nest")
            && self.steps().any(|step| !step.effects.is_empty());
        refills || reopens || can_pass_for_ever || self.ways.iter().any(Way::can_idle)
    }

    /// A slider is known only by the pieces of track around it, so nothing else may move or replace those.
    pub(super) fn check_sliders(&self) -> Result<()> {
        let is_slider = |step: &Step| step.action.name().ends_with("-slider");
        let spares_track = |step: &Step| {
            step.effects.is_empty()
                && (is_slider(step)
                    || step.action.places_own_stone()
                    || ["pass", "discard"].contains(&step.action.name()))
        };
        self.last_turn().demand(
            !self.steps().any(is_slider) || self.steps().all(spares_track),
            "sliders combine only with placing one's own stones, `pass` and `discard`, and with no effect",
        )
    }

    /// Parts that know only stones would destroy what a piece covers, or never be met by pieces with sizes.
    pub(super) fn check_covers(&self) -> Result<()> {
        if self.steps().all(|step| step.action.name() != "cover") {
            return Ok(());
        }
        let spares_covered = |step: &Step| {
            step.effects.iter().all(|effect| effect.name() == "fall")
                && !["remove", "convert"].contains(&step.action.name())
        };
        self.last_turn().demand(
            self.steps().all(spares_covered),
            "`cover` cannot combine with `remove`, `convert` or an effect other than `fall`; leave one out",
        )?;
        let pieces = self.shared.pieces.iter().map(|rule| rule.piece(self, 0)).collect_vec();
        self.goals.iter().try_for_each(|goal| {
            let mut can_be_met = false;
            let has_targets = goal.part.targets(self, 0, &mut |_, wanted| {
                can_be_met |= wanted.iter().all(|wanted| pieces.iter().any(|&piece| wanted.contains(piece)));
            });
            goal.at.demand(
                can_be_met || !has_targets,
                "pieces with sizes can never reach this goal; use a `line` with `any_piece = true`",
            )
        })
    }

    /// A restriction or an effect that applies to no step would be ignored in silence.
    pub(super) fn check_targets<P: Clone>(&self, parts: &[Attached<P>]) -> Result<()> {
        let names = self.steps().map(|step| step.action.name()).unique().join(", ");
        parts.iter().try_for_each(|part| {
            part.on.first().map_or(&part.at, |name| &name.at).demand(
                self.steps().any(|step| part.is_for(&step.action)),
                format!("this applies to no step of the turn; remove it, or give `on` one of: {names}"),
            )
        })
    }

    fn last_turn(&self) -> &Location {
        &self.ways[self.ways.len() - 1].at
    }

    pub(super) fn check_start(&self) -> Result<()> {
        let start = self.start(0);
        let fault = self.goals.iter().find_map(|goal| {
            let is_reached = || goal.verdict(StateView::new(self, &start), &[], false).winners != 0;
            goal.part.fault_at_the_start().filter(|_| is_reached()).map(|fault| goal.at.error(fault))
        });
        fault.map_or(Ok(()), Err)
    }

    /// Plays the beginning of a game, to see that there is a first turn and that every click means one thing.
    pub(super) fn check_play(&self) -> Result<()> {
        let (mut state, mut rng) = (self.start(0), fastrand::Rng::with_seed(0));
        self.last_turn().demand(
            StateView::new(self, &state).can_move(),
            "the first player has no legal turn; check the board, the restrictions and the conditions",
        )?;
        let clicks = if self.steps().count() > 1 { TRIAL_CLICKS } else { 0 };
        let crawls = crawl::watch();
        for _ in 0..clicks {
            let view = StateView::new(self, &state);
            if state.core.outcome.is_some() {
                break;
            } else if let Some(click) = view.ambiguous_click() {
                let name = self.name(self.action(click));
                let advice =
                    format!("the move {name} could mean two different steps; give one of them a `label`");
                return Err(self.last_turn().error(advice));
            }
            if crawls() {
                break;
            }
            let click = view.random_click(&mut rng);
            self.click(&mut state, click);
        }
        Ok(())
    }

    pub(super) fn check_searches(&self) -> Result<()> {
        let is_short =
            |way: &Way| way.steps.iter().map(Step::most_ever).sum::<usize>() <= MOST_SEARCHED_MOVES;
        self.last_turn().demand(
            !self.shared.searches_turns || self.ways.iter().all(is_short),
            "`must-block` and `unless_only_defence` cannot combine with turns of more than 2 moves; shorten the \
             turn or leave the restriction out",
        )
    }
}
