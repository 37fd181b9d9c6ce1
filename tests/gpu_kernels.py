"""A gpu.func around a few lines, under a target, and what MLIR's own tools make of it."""

import re

from tools import mlir_opt
from validator import complaint

SHADER = "v1.3, [Shader], []"
KERNEL = "v1.3, [Kernel, Addresses], []"
ABI = "attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>}"


def kernel(body, arguments="", triple=SHADER, api="", limits="", tail=f"kernel {ABI}", beside=""):
    """%i is the thread's index and %zero is 0. `$Workgroup` stands for `#spirv.storage_class<Workgroup>`."""
    target = f"#spirv.target_env<#spirv.vce<{triple}>, {api and f'api={api}, '}#spirv.resource_limits<{limits}>>"
    text = f"""module attributes {{gpu.container_module, spirv.target_env = {target}}} {{
  gpu.module @kernels {{
    {beside}
    gpu.func @main({arguments}) {tail} {{
      %i = gpu.thread_id x
      %zero = arith.constant 0 : index
      {body}
      gpu.return
    }}
  }}
}}
"""
    return re.sub(r"\$([A-Z]\w+)", r"#spirv.storage_class<\1>", text)


def _passes(text):
    own = [name for name in ("math", "complex", "index", "cf", "ub") if re.search(rf"\s{name}\.", text)]
    return [*(f"--convert-{name}-to-spirv" for name in own), "--convert-gpu-to-spirv"]


def converts(text, *earlier_passes):
    return mlir_opt(text, *earlier_passes, *_passes(text)).returncode == 0


def complaint_after_lowering(text):
    """What the rest of the way to a validated binary says of a shader that converts; "" if nothing."""
    pipeline = [name.removeprefix("--") for name in _passes(text)]
    pipeline += ["reconcile-unrealized-casts", "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"]
    run = mlir_opt(text, f"--pass-pipeline=builtin.module({','.join(pipeline)})")
    if run.returncode:
        return run.stderr
    return complaint(re.search(r"(?ms)^( +)spirv.module.*?^\1}", run.stdout)[0], "vulkan1.3")
