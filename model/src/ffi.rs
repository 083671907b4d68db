//! The places where this crate reaches past `tch`.

use tch::{Device, Kind, Tensor};

/// Calls `read` with a tensor's own memory, where `tch` would copy it.
///
/// # Panics
/// Unless the tensor is contiguous, on the CPU, and of 32-bit floats.
pub(crate) fn with_floats<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R + Send) -> R {
    assert!(tensor.is_contiguous() && tensor.device() == Device::Cpu && tensor.kind() == Kind::Float);
    assert!(tensor.numel() > 0);
    // Safety: the assertions show that the pointer is to `numel` aligned floats, which the borrowed tensor keeps
    // alive. Writing to them takes a handle to the tensor. `Tensor` is not `Sync`, so no other thread has this
    // one and `read`, being `Send`, cannot have borrowed it; and this crate makes no other handles to the
    // parameters that it passes here.
    read(unsafe { std::slice::from_raw_parts(tensor.data_ptr().cast::<f32>(), tensor.numel()) })
}

/// As [`with_floats`], to change them.
pub(crate) fn with_floats_mut(tensor: &mut Tensor, change: impl FnOnce(&mut [f32]) + Send) {
    let length = with_floats(tensor, <[f32]>::len);
    // Safety: `with_floats` has checked the layout. The handle is borrowed uniquely, and `change`, being `Send`, cannot
    // have borrowed another. Callers pass only an optimiser's own tensors, to which no other thread has a handle.
    change(unsafe { std::slice::from_raw_parts_mut(tensor.data_ptr().cast::<f32>(), length) });
}

/// Stops the allocator from returning each large tensor to the system and faulting it in again, which
/// costs up to a third of a training step.
pub(crate) fn keep_freed_memory() {
    // Safety: `mallopt` takes two integers, locks the allocator, and changes only its policy.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn borrowed_floats_equal_copied_ones() {
        let tensor = Tensor::randn([7, 5], (Kind::Float, Device::Cpu)).narrow(0, 2, 4);
        assert_eq!(with_floats(&tensor, <[f32]>::to_vec), Vec::<f32>::try_from(tensor.reshape(-1)).unwrap());
    }
}
