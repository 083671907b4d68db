//! Which device does what.

use anyhow::Result;
use moku_base::require;
use moku_infer::simd::InstructionSet;
use moku_infer::{Family, Weights};
use moku_model::{cuda_status, device_name, full_precision_name, has_nvidia_driver};
use moku_runs::Run;
use tch::Device;

use super::{Job, Resources, Stages};
use crate::players::Playable;
use crate::stations::Stations;

/// Self-play is not here: it has every device.
pub(super) struct Placement {
    pub training: Device,
    pub rating: Device,
    /// Whether the run's own network plays by Moku's inference.
    pub is_native: bool,
    /// Whether the trainer works as it does on a GPU.
    pub works_ahead: bool,
    pub fitting_threads: usize,
    pub libtorch_threads: usize,
    /// Why a GPU is left idle.
    pub warning: Option<String>,
}

impl Placement {
    /// Refuses a job that names a GPU and would leave it idle.
    pub fn choose(
        job: &Job,
        resources: Resources,
        run: &Run,
        devices: &[Device],
        teacher: Option<&Weights>,
    ) -> Result<Self> {
        let (first, network) = (devices[0], run.config.network);
        let is_auto = resources.device.trim().eq_ignore_ascii_case("auto");
        // The pattern network's fused kernel is for the CPU, so it trains elsewhere only when told to.
        let prefers_cpu = network.family == Family::Pattern && (is_auto || teacher.is_some());
        let training = if prefers_cpu { Device::Cpu } else { first };
        let warning = if first == Device::Cpu {
            let why = (is_auto && has_nvidia_driver()).then(cuda_status).and_then(Result::err);
            why.map(|why| format!("warning: using the CPU: {why}"))
        } else {
            (prefers_cpu && teacher.is_none()).then(|| {
                "note: a pattern network needs no GPU; to use one, give --config with network.family = \"residual\"".into()
            })
        };
        let fitting_threads =
            if job.stages == Stages::Fit { resources.threads } else { (resources.threads / 4).max(1) };
        let player = teacher.map_or(network, |teacher| teacher.architecture);
        let plays_in_libtorch =
            job.stages.include(Stages::SelfPlay) && !Playable::is_native(player, run, first);
        let shares_cores = training != Device::Cpu || first == Device::Cpu && plays_in_libtorch;
        let is_native = Playable::is_native(network, run, first);
        let uses_device = plays_in_libtorch
            || job.stages.include(Stages::Fit) && training == first
            || job.stages.include(Stages::Evaluate) && !is_native;
        require!(
            uses_device || is_auto || first == Device::Cpu,
            "--device {} would stay idle, since this {player} plays on the CPU. Give --device cpu and ask for no \
             GPU, or train with a --config that has network.family = \"residual\"",
            resources.device
        );
        Ok(Self {
            training,
            rating: devices[devices.len() - 1],
            is_native,
            works_ahead: training != Device::Cpu || !is_native,
            fitting_threads,
            libtorch_threads: if shares_cores { 1 } else { fitting_threads },
            warning,
        })
    }

    /// A line for each of the job's stages.
    pub fn describe(
        &self,
        job: &Job,
        resources: Resources,
        stations: Option<&Stations>,
        is_mixed: bool,
    ) -> Vec<String> {
        let native = format!("native {} on the CPU", InstructionSet::chosen().name());
        let in_libtorch = |device| format!("libtorch on {}", device_name(device));
        let precision = if is_mixed { "bf16 with fp32 weights" } else { full_precision_name(self.training) };
        let playing =
            stations.map_or_else(|| format!("{native}, {} threads", resources.threads), Stations::describe);
        let stages = [
            (Stages::SelfPlay, format!("self-play: {playing}")),
            (Stages::Fit, format!("training:  {} in {precision}", in_libtorch(self.training))),
            (
                Stages::Evaluate,
                format!("rating:    {}", if self.is_native { native } else { in_libtorch(self.rating) }),
            ),
        ];
        stages.into_iter().filter(|(stage, _)| job.stages.include(*stage)).map(|(_, line)| line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use moku_runs::Config;

    #[test]
    fn a_gpu_that_is_named_is_used_or_refused() {
        let is_accepted = |family, stages, device: &str| {
            let (variant, interrupt) = ("gomoku".parse().unwrap(), false.into());
            let config = Config::defaults(&variant, false, Some(family));
            let job = Job { stages, ..Job::default() };
            let resources =
                Resources { device, threads: 1, interrupt: &interrupt, exporter: || unreachable!() };
            let run = Run { directory: "a".into(), variant, seed: 0, config };
            Placement::choose(&job, resources, &run, &[Device::Cuda(0)], None).is_ok()
        };
        let stages = [Stages::All, Stages::Fit, Stages::SelfPlay, Stages::Evaluate];
        assert_eq!(
            stages.map(|stages| is_accepted(Family::Pattern, stages, "cuda")),
            [true, true, false, false]
        );
        assert_eq!(stages.map(|stages| is_accepted(Family::Pattern, stages, "auto")), [true; 4]);
        assert_eq!(stages.map(|stages| is_accepted(Family::Residual, stages, "cuda")), [true; 4]);
    }
}
