//! Which device does what.

use anyhow::Result;
use moku_base::{note, require};
use moku_infer::simd::InstructionSet;
use moku_infer::{Architecture, Family};
use moku_model::{cuda_status, device_name, full_precision_name, has_nvidia_driver};
use moku_runs::{Inference, Run};
use tch::Device;

use crate::device_pool::DevicePool;
use crate::job::{Resources, Stages};
use crate::learner::Site;

/// Each further one adds little.
const MOST_STUDENT_THREADS: usize = 8;

/// Whether the network plays by Moku's own inference in a process that has `device`.
pub(crate) fn plays_natively(network: Architecture, run: &Run, device: Device) -> bool {
    match run.config.selfplay.inference {
        _ if network.family == Family::Pattern => true,
        Inference::Auto => device == Device::Cpu,
        inference => inference == Inference::Native,
    }
}

pub(crate) struct Placement<'a> {
    pub stages: Stages,
    /// Self-play has them all, and rating the last.
    pub devices: &'a [Device],
    pub training: Site,
    pub threads: usize,
    pub libtorch_threads: usize,
    /// Those of the [`crate::student`], or 0 if this process has none.
    pub student_threads: usize,
    /// Whether the run's own network plays by Moku's inference.
    pub is_native: bool,
    /// Whether a teacher plays in its place.
    pub is_taught: bool,
}

impl<'a> Placement<'a> {
    /// Refuses a job that names a GPU and would leave it idle.
    pub fn choose(
        stages: Stages,
        Resources { device: named, threads, .. }: Resources,
        run: &Run,
        devices: &'a [Device],
        teacher: Option<Architecture>,
    ) -> Result<Self> {
        let (first, network, is_taught) = (devices[0], run.config.network, teacher.is_some());
        let is_auto = named.trim().eq_ignore_ascii_case("auto");
        // The pattern network's fused kernel is for the CPU, so it trains elsewhere only when told to.
        let prefers_cpu = network.family == Family::Pattern && (is_auto || is_taught);
        let training = if prefers_cpu { Device::Cpu } else { first };
        if first == Device::Cpu
            && is_auto
            && has_nvidia_driver()
            && let Err(why) = cuda_status()
        {
            note!("warning: using the CPU: {why}");
        } else if first != Device::Cpu && prefers_cpu && !is_taught {
            note!(
                "note: a pattern network needs no GPU; to use one, give --config with network.family = \"residual\""
            );
        }
        let (player, is_native) = (teacher.unwrap_or(network), plays_natively(network, run, first));
        let plays_in_libtorch = stages.include(Stages::SelfPlay) && !plays_natively(player, run, first);
        let uses_device = plays_in_libtorch
            || stages.include(Stages::Fit) && training == first
            || stages.include(Stages::Evaluate) && !is_native;
        require!(
            uses_device || is_auto || first == Device::Cpu,
            "--device {named} would stay idle, since this {player} plays on the CPU. Give --device cpu and ask for no \
             GPU, or train with a --config that has network.family = \"residual\""
        );
        let fitting_threads = if stages == Stages::Fit { threads } else { (threads / 4).max(1) };
        let shares_cores = training != Device::Cpu || first == Device::Cpu && plays_in_libtorch;
        let libtorch_threads = if shares_cores { 1 } else { fitting_threads };
        let works_ahead = training != Device::Cpu || !is_native;
        let has_student = run.config.training.student && stages.include(Stages::Fit);
        Ok(Self {
            stages,
            devices,
            training: Site { device: training, threads: fitting_threads, works_ahead },
            threads,
            libtorch_threads,
            student_threads: if has_student { (3 * threads / 8).clamp(1, MOST_STUDENT_THREADS) } else { 0 },
            is_native,
            is_taught,
        })
    }

    pub fn rating(&self) -> Device {
        self.devices[self.devices.len() - 1]
    }

    /// A line for each of the job's stages.
    pub fn describe(&self, pool: Option<&DevicePool>, is_mixed: bool) -> Vec<String> {
        let native = format!("native {} on the CPU", InstructionSet::chosen().name());
        let in_libtorch = |device| format!("libtorch on {}", device_name(device));
        let precision =
            if is_mixed { "bf16 with fp32 weights" } else { full_precision_name(self.training.device) };
        let playing =
            pool.map_or_else(|| format!("{native}, {} threads", self.threads), DevicePool::describe);
        let rating = if self.is_native { native } else { in_libtorch(self.rating()) };
        let stages = [
            (Stages::SelfPlay, format!("self-play: {playing}")),
            (Stages::Fit, format!("training:  {} in {precision}", in_libtorch(self.training.device))),
            (Stages::Evaluate, format!("rating:    {rating}")),
        ];
        let lines = stages.into_iter().filter(|(stage, _)| self.stages.include(*stage)).map(|(_, line)| line);
        let student = format!("student:   on the CPU, {} threads", self.student_threads);
        lines.chain((self.student_threads > 0).then_some(student)).collect()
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
            let resources =
                Resources { device, threads: 1, interrupt: &interrupt, exporter: || unreachable!() };
            let run = Run { config, ..Run::new("a".as_ref(), variant) };
            Placement::choose(stages, resources, &run, &[Device::Cuda(0)], None).is_ok()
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
