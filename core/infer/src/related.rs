//! One network for several games, and a network for another game than its own.
//!
//! The games share every tensor of a network for one game, and each adds a little of its own to two of them. So the
//! network of one of its games is an ordinary one, and inference knows nothing of the others.

use anyhow::Result;
use moku_base::{input_error, require};
use moku_features::PatternLayout;
use moku_games::Variant;

use crate::pattern::{TABLE, TABLE_LIMIT};
use crate::weights::as_stored;
use crate::{Architecture, Array, Family, Weights};

/// By game, what it adds to [`Architecture::told_bias`].
pub const RULE_BIASES: &str = "rule_biases";
/// By game, its [`PatternLayout::rule_rows`].
pub const RULE_ROWS: &str = "rule_rows";
/// The games that one network may have.
pub const MOST_GAMES: usize = 16;

/// Whether `variant` is `trained`, perhaps on another board.
pub(crate) fn has_same_rule(trained: &Variant, variant: &Variant) -> bool {
    let resized = trained.with_board(variant.width(), variant.height());
    trained.has_rules_of(variant) || resized.is_ok_and(|it| it.has_rules_of(variant))
}

/// Orders the games that networks were `trained` for by how well they suit `variant`: its own rule before another,
/// then the nearest in size.
pub(crate) fn distance(trained: &Variant, variant: &Variant) -> (bool, usize) {
    (!has_same_rule(trained, variant), trained.cell_count().abs_diff(variant.cell_count()))
}

/// The table that serves all of `games`, if they can share one.
pub fn common_layout(games: &[Variant]) -> Option<PatternLayout> {
    let layouts: Vec<_> = games.iter().map(PatternLayout::of).collect::<Option<_>>()?;
    let widest = *layouts.iter().max_by_key(|layout| layout.contexts)?;
    let fits = |layout: &PatternLayout| PatternLayout { contexts: widest.contexts, ..*layout } == widest;
    layouts.iter().all(fits).then_some(widest)
}

impl Architecture {
    /// The bias through which a network of several games is told which it plays.
    pub fn told_bias(self) -> &'static str {
        if self.family == Family::Pattern { "head.bias" } else { "stem.bias" }
    }

    /// As [`Self::tensor_shapes`], for one game or more.
    pub fn shapes_for(self, games: &[Variant]) -> Result<Vec<(String, Vec<usize>)>> {
        let (first, count) = (&games[0], games.len());
        require!(count <= MOST_GAMES, "a network learns up to {MOST_GAMES} games, not {count}");
        let apart_from_table = |game| {
            anyhow::Ok(Vec::from_iter(
                self.tensor_shapes(game)?.into_iter().filter(|(name, _)| name != TABLE),
            ))
        };
        for (place, game) in games.iter().enumerate().skip(1) {
            require!(
                !games[..place].iter().any(|earlier| earlier.has_rules_of(game)),
                "{game} is named twice, with or without an opening protocol; name it once"
            );
            require!(
                apart_from_table(game)? == apart_from_table(first)?
                    && (self.family != Family::Pattern || common_layout(&games[..=place]).is_some()),
                "{first} and {game} cannot share a {self}, since they give it other inputs; train them in two runs"
            );
        }
        let mut shapes = self.tensor_shapes(first)?;
        if count > 1 {
            let told = shapes.iter().find(|(name, _)| name == self.told_bias()).expect("it has that layer");
            shapes.push((RULE_BIASES.into(), vec![count, told.1[0]]));
            if let Some((_, table)) = shapes.iter_mut().find(|(name, _)| name == TABLE) {
                let (layout, width) = (common_layout(games).expect("that was checked"), table[1]);
                table[0] = layout.rows();
                shapes.push((RULE_ROWS.into(), vec![count * layout.rule_rows().1, width]));
            }
        }
        Ok(shapes)
    }
}

impl Weights {
    /// All the games that it is for.
    pub fn games(&self) -> Vec<Variant> {
        [std::slice::from_ref(&self.variant), &self.others].concat()
    }

    /// The place among its games of the one that is nearest to `variant`.
    fn nearest(&self, variant: &Variant) -> usize {
        let games = self.games();
        (0..games.len()).min_by_key(|&place| distance(&games[place], variant)).expect("it has a game")
    }

    /// The network of the one of its games that is nearest to `variant`.
    pub fn into_nearest(self, variant: &Variant) -> Result<Self> {
        if self.others.is_empty() { Ok(self) } else { self.adapted_to(&self.games()[self.nearest(variant)]) }
    }

    /// The same network for one of its games, or for a related one: on another board, or with another rule for the
    /// same length of line.
    pub fn adapted_to(&self, variant: &Variant) -> Result<Self> {
        self.adapted_to_all(std::slice::from_ref(variant))
    }

    /// As [`Self::adapted_to`], for one game or more. It plays each as it did.
    pub fn adapted_to_all(&self, games: &[Variant]) -> Result<Self> {
        let (architecture, own) = (self.architecture, &self.variant);
        let unrelated =
            || input_error!("a {architecture} for {own} cannot play {}; train one for it", games[0]);
        let mut plain = games.iter().map(Variant::without_opening);
        let variant = plain.next().expect("there is a game");
        let mut adapted = Self { variant, others: plain.collect(), ..self.clone() };
        let members: Vec<_> = games.iter().map(|game| self.nearest(game)).collect();
        if architecture.family == Family::Pattern {
            if games.len() > 1 {
                architecture.shapes_for(games)?;
            }
            let (new, old) = common_layout(games).zip(common_layout(&self.games())).ok_or_else(unrelated)?;
            if new != old || games.len() > 1 || !self.others.is_empty() {
                adapted.adapt_table(&members, new, old).ok_or_else(unrelated)?;
            }
        }
        adapted.adapt_bias(&members);
        let fits = |(name, shape): &(String, Vec<usize>)| adapted.tensors[name].shape == *shape;
        if architecture.shapes_for(games)?.iter().all(fits) { Ok(adapted) } else { Err(unrelated()) }
    }

    /// `members` says from which of the former games each of the new ones comes.
    fn adapt_table(&mut self, members: &[usize], new: PatternLayout, old: PatternLayout) -> Option<()> {
        let (rows, ((new_rule_rows, new_count), (old_rule_rows, old_count))) =
            (new.rows_in(old)?, (new.rule_rows(), old.rule_rows()));
        let mut table = self.tensors[TABLE].select(&rows);
        let mut sources = vec![0; new_count];
        for (new_row, &row) in new_rule_rows.iter().zip(&rows) {
            new_row.zip(old_rule_rows[row]).into_iter().for_each(|(new, old)| sources[new] = old);
        }
        let of_member = |member| sources.iter().map(move |source| member * old_count + source);
        let own =
            self.tensors.remove(RULE_ROWS).unwrap_or_else(|| Array::zeros(&[old_count, table.shape[1]]));
        let own = own.select(&Vec::from_iter(members.iter().flat_map(of_member)));
        if members.len() > 1 {
            self.tensors.insert(RULE_ROWS.into(), own);
        } else {
            for (row, rule_row) in table.values.chunks_mut(own.shape[1]).zip(new_rule_rows) {
                let added = rule_row.map_or(&[][..], |rule_row| own.row(rule_row));
                // Rounded, so that one game's network plays the same after it is saved.
                for (it, &added) in row.iter_mut().zip(added) {
                    *it = (*it + as_stored(added)).clamp(-TABLE_LIMIT, TABLE_LIMIT);
                }
            }
        }
        self.tensors.insert(TABLE.into(), table);
        Some(())
    }

    fn adapt_bias(&mut self, members: &[usize]) {
        let former = self.tensors.remove(RULE_BIASES);
        let bias = self.tensors.get_mut(self.architecture.told_bias()).expect("it has that layer");
        let own = former.unwrap_or_else(|| Array::zeros(&[1, bias.values.len()])).select(members);
        if members.len() > 1 {
            self.tensors.insert(RULE_BIASES.into(), own);
        } else {
            bias.values.iter_mut().zip(own.values).for_each(|(bias, added)| *bias += added);
        }
    }
}
