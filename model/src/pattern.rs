//! The pattern network, as [`moku_infer::pattern`] describes it, in libtorch's operations.
//!
//! In training, a row of the table is its own entry plus a few *shared* rows, through which rare patterns
//! learn from common ones. Weight files hold the sums.

use moku_games::{CellFeatures, FEATURES_PER_CELL, Game, PatternView, Variant};
use moku_infer::pattern::{FEATURE_LIMIT, MESSAGE_LIMIT, RINGS, SUM_SCALE};
use ndarray::{Array2, Array3};
use rayon::prelude::*;
use tch::{Kind, Tensor};

use crate::parameters::{Parameters, linear};

/// An empty cell, and the places of its rows in [`Lookups::rows`].
pub(crate) type CellLookup = (u16, CellFeatures);

/// What a batch of positions looks up. A batch touches a fraction of the table, and only that is worked on.
pub(crate) struct Lookups {
    pub positions: Vec<Vec<CellLookup>>,
    /// The distinct rows of the table that are used.
    pub rows: Vec<i64>,
    /// For each row of the table, the shared rows that are added to it.
    pub shared: Vec<[Option<u16>; 4]>,
}

impl Lookups {
    pub fn new(variant: &Variant) -> Self {
        let shared = variant.pattern_layout().map_or_else(Vec::new, |layout| layout.shared_rows().0);
        Self { positions: Vec::new(), rows: Vec::new(), shared }
    }

    pub fn fill(&mut self, games: &[&Game], threads: usize) {
        self.positions.resize_with(games.len(), Vec::new);
        let share = games.len().div_ceil(threads);
        self.positions.par_chunks_mut(share).zip(games.par_chunks(share)).for_each(|(positions, games)| {
            let mut view = PatternView::default();
            for (cells, game) in positions.iter_mut().zip(games) {
                cells.clear();
                view.for_each_empty(game, |cell, features| cells.push((cell as u16, *features)));
            }
        });
        let mut places = vec![0_u16; 1 << 16];
        self.positions
            .iter()
            .flatten()
            .flat_map(|(_, rows)| rows)
            .for_each(|&row| places[usize::from(row)] = 1);
        self.rows.clear();
        for (row, place) in
            places[..self.shared.len()].iter_mut().enumerate().filter(|(_, place)| **place == 1)
        {
            *place = self.rows.len() as u16;
            self.rows.push(row as i64);
        }
        self.positions
            .iter_mut()
            .flatten()
            .flat_map(|(_, rows)| rows)
            .for_each(|row| *row = places[usize::from(*row)]);
    }

    /// `own`, which holds the table's `rows`, plus their shared rows.
    pub fn add_shared(&self, own: &Tensor, rows: &[i64], shared: &Tensor) -> Tensor {
        let pairs = rows.iter().zip(0_i64..).flat_map(|(&row, place)| {
            self.shared[row as usize].into_iter().flatten().map(move |source| (place, i64::from(source)))
        });
        let (places, sources): (Vec<i64>, Vec<i64>) = pairs.unzip();
        let [places, sources] =
            [places, sources].map(|list| Tensor::from_slice(&list).to_device(own.device()));
        own.index_add(0, &places, &shared.index_select(0, &sources))
    }

    /// The features of every cell, as batch x cells x channels, from the table's rows `own`.
    pub fn features(&self, own: &Tensor, parameters: &Parameters, variant: &Variant) -> Tensor {
        let shape = (self.positions.len(), variant.cell_count());
        let mut indices = Array3::<i32>::zeros((shape.0, shape.1, FEATURES_PER_CELL));
        let mut is_empty = Array2::<f32>::zeros(shape);
        for (position, cells) in self.positions.iter().enumerate() {
            for (cell, rows) in cells {
                is_empty[[position, usize::from(*cell)]] = 1.0;
                (0..FEATURES_PER_CELL)
                    .for_each(|i| indices[[position, usize::from(*cell), i]] = rows[i].into());
            }
        }
        let contiguous = "a new array is contiguous";
        let indices = Tensor::try_from(indices).expect(contiguous).to_device(own.device());
        let board = [shape.0 as i64, variant.height() as i64, variant.width() as i64, -1];
        let is_empty = Tensor::try_from(is_empty).expect(contiguous).to_device(own.device()).view(board);

        let table = self.add_shared(own, &self.rows, &parameters["shared"]);
        let sums =
            Tensor::embedding(&table, &indices, -1, false, false).sum_dim_intlist(2, false, None).view(board);
        let width = table.size()[1] / 3;
        let messages =
            (sums.narrow(3, 0, width).clamp(0.0, f64::from(MESSAGE_LIMIT)) * &is_empty).permute([0, 3, 1, 2]);
        let box_filter = Tensor::ones([width, 1, 3, 3], (Kind::Float, own.device()));
        let mut mixed = sums.narrow(3, width, 2 * width);
        for distance in 1..=RINGS as i64 {
            let heard =
                messages.conv2d(&box_filter, None::<Tensor>, 1, distance, distance, width) - &messages;
            let weights = parameters["rings"].get(distance - 1);
            // Not in place: `mixed` starts as a view of the sums, which the messages' gradient needs.
            mixed = &mixed + heard.permute([0, 2, 3, 1]).repeat([1, 1, 1, 2]) * weights;
        }
        (mixed.clamp(0.0, f64::from(FEATURE_LIMIT)) * is_empty).flatten(1, 2)
    }
}

pub(crate) fn pool(features: &Tensor) -> Tensor {
    Tensor::cat(
        &[features.sum_dim_intlist(1, false, None) * f64::from(SUM_SCALE), features.amax(1, false)],
        1,
    )
}

/// The weights that turn a cell's features into its logit, and the value logits.
pub(crate) fn heads(parameters: &Parameters, pooled: &Tensor) -> (Tensor, Tensor) {
    let hidden = linear(parameters, "head", pooled).relu();
    let narrow = linear(parameters, "value_hidden", &hidden).relu();
    (linear(parameters, "policy", &hidden), linear(parameters, "value", &narrow))
}
