//! The optimiser's step for the rows of the table that a batch used.

use tch::{Device, Tensor};

use crate::ffi::{with_floats, with_floats_mut};

/// RMSProp. Momentum would push a rare row on for many of its visits.
#[derive(Clone, Copy)]
pub struct RowStep {
    /// The step for a gradient of the usual size.
    pub size: f64,
    /// The share of its value that each entry loses.
    pub fading: f64,
    /// The share of the mean square that the new gradient replaces.
    pub square_uptake: f64,
    /// Gradients below this take smaller steps, which keeps rare rows from chasing noise.
    pub epsilon: f64,
}

impl RowStep {
    /// Updates the distinct `rows` of `weights` and of their mean `squares`.
    pub fn apply(self, weights: &mut Tensor, squares: &mut Tensor, rows: &Tensor, gradient: &Tensor) {
        if weights.device() == Device::Cpu {
            self.in_place(weights, squares, &Vec::try_from(rows).expect("rows are a list"), gradient);
        } else {
            self.by_tensors(weights, squares, rows, gradient);
        }
    }

    /// On a CPU, gathering and scattering the rows costs several times the arithmetic.
    fn in_place(self, weights: &mut Tensor, squares: &mut Tensor, rows: &[i64], gradient: &Tensor) {
        let [size, fading, uptake, epsilon] =
            [self.size, self.fading, self.square_uptake, self.epsilon].map(|value| value as f32);
        let (width, mut steps) = (weights.size()[1] as usize, with_floats(gradient, <[f32]>::to_vec));
        with_floats_mut(squares, |squares| {
            for (&row, steps) in rows.iter().zip(steps.chunks_mut(width)) {
                for (square, step) in squares[row as usize * width..].iter_mut().zip(steps) {
                    *square += uptake * (*step * *step - *square);
                    *step *= size / (square.sqrt() + epsilon);
                }
            }
        });
        with_floats_mut(weights, |weights| {
            for (&row, steps) in rows.iter().zip(steps.chunks(width)) {
                let entries = weights[row as usize * width..].iter_mut().zip(steps);
                entries.for_each(|(weight, step)| *weight -= fading * *weight + step);
            }
        });
    }

    fn by_tensors(self, weights: &mut Tensor, squares: &mut Tensor, rows: &Tensor, gradient: &Tensor) {
        let mean_squares = squares.index_select(0, rows).lerp(&gradient.square(), self.square_uptake);
        let steps = gradient * self.size / (mean_squares.sqrt() + self.epsilon);
        let stepped = weights.index_select(0, rows) * (1.0 - self.fading) - steps;
        let _ = (weights.index_copy_(0, rows, &stepped), squares.index_copy_(0, rows, &mean_squares));
    }
}

#[cfg(test)]
mod tests {
    use tch::Kind;

    use super::*;

    #[test]
    fn both_ways_agree() {
        let step = RowStep { size: 0.1, fading: 0.05, square_uptake: 0.2, epsilon: 0.3 };
        let wave = |rows: i64| Tensor::arange(rows * 6, (Kind::Float, Device::Cpu)).sin().view([rows, 6]);
        let (rows, gradient) = ([1, 4, 5], wave(3));
        let [mut quick, mut plain] = [(); 2].map(|()| (wave(7), wave(7).abs()));
        step.in_place(&mut quick.0, &mut quick.1, &rows, &gradient);
        step.by_tensors(&mut plain.0, &mut plain.1, &Tensor::from_slice(&rows), &gradient);
        assert!(
            quick.0.allclose(&plain.0, 1e-5, 1e-6, false) && quick.1.allclose(&plain.1, 1e-5, 1e-6, false)
        );
        assert!(!quick.0.equal(&wave(7)));
    }
}
