// Bad:
spirv.MemoryBarrier <Device>, <Acquire|Release>

// -----

// Good:
spirv.MemoryBarrier <Device>, <AcquireRelease>
