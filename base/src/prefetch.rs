//! A hint to the processor's cache.

/// Starts to bring `items` into the cache, and does not wait for them. It changes no result.
#[inline]
#[allow(unsafe_code)]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const LINE: usize = 64;
        let bytes = items.as_ptr_range();
        let mut line = bytes.start.cast::<i8>().map_addr(|address| address & !(LINE - 1));
        while !items.is_empty() && line < bytes.end.cast() {
            // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads a value nor faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
            line = line.wrapping_add(LINE);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
