//! Takes from this process everything but computing and its pipe, for good.

type Failure = Box<dyn std::error::Error>;

/// Every system call that is not listed here fails from now on, in every thread.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) fn confine(max_seconds: u32) -> Result<(), Failure> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    use seccompiler::SeccompCmpOp::{Eq, Le, MaskedEq};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    };

    /// `MADV_NOHUGEPAGE`. Later kinds of advice act on more than this process's own pages.
    const LAST_ADVICE: u64 = 15;

    // The first ends a child whose parent was killed. The second keeps results off the disk.
    for (resource, most) in [(Resource::Cpu, u64::from(max_seconds) + 1), (Resource::Core, 0)] {
        let most = Some(getrlimit(resource).maximum.map_or(most, |already| already.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }

    let argument =
        |index, op, value| SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value);
    let only = |conditions| SeccompRule::new(conditions).map(|rule| vec![rule]);
    let not_executable = || argument(2, MaskedEq(libc::PROT_EXEC as u64), 0);
    let private = (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS) as u64;
    let not_shared = argument(3, MaskedEq(private | libc::MAP_SHARED as u64), private)?;
    let wake = (libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG) as u64;
    let restricted = [
        (libc::SYS_read, only(vec![argument(0, Eq, 0)?])?),
        (libc::SYS_write, only(vec![argument(0, Eq, 1)?])?),
        (libc::SYS_mmap, only(vec![not_executable()?, not_shared])?),
        (libc::SYS_mprotect, only(vec![not_executable()?])?),
        (libc::SYS_madvise, only(vec![argument(2, Le, LAST_ADVICE)?])?),
        // `pthread_once` wakes waiters, even in a process that has one thread.
        (libc::SYS_futex, only(vec![argument(1, Eq, wake)?])?),
    ];
    let unrestricted = [
        libc::SYS_brk,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_clock_gettime,
        libc::SYS_gettimeofday,
        libc::SYS_getrandom,
        // Without these two, a crash would repeat its signal until the deadline.
        libc::SYS_rt_sigaction,
        libc::SYS_rt_sigreturn,
        libc::SYS_exit,
        libc::SYS_exit_group,
    ];
    let rules = restricted.into_iter().chain(unrestricted.map(|call| (call, Vec::new())));
    // An error rather than a kill, since the C library looks for a time zone file and can do without.
    let (otherwise, arch) = (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH);
    let filter =
        SeccompFilter::new(rules.collect(), otherwise, SeccompAction::Allow, arch.try_into()?);
    let program: BpfProgram = filter?.try_into()?;
    Ok(seccompiler::apply_filter_all_threads(&program)?)
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub(crate) fn confine(_: u32) -> Result<(), Failure> {
    Err("that takes Linux on x86-64 or AArch64".into())
}
