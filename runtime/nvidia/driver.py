"""The few calls of the CUDA driver API that halfcheck's GPU scripts need. It takes nothing but the driver's library."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

NOT_READY = 600
COMPUTE_CAPABILITY = (75, 76)
JIT_ERROR_LOG = (5, 6)
MAP_TO_DEVICE = 2


class DriverError(Exception):
    """A call failed with this `CUresult`. For a module that is refused, `log` says why."""

    def __init__(self, message: str, code: int = 0, log: str = ""):
        super().__init__(message)
        self.code, self.log = code, log


class Gpu:
    """The first device that CUDA_VISIBLE_DEVICES leaves."""

    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise DriverError(f"no NVIDIA driver is installed ({error})") from None
        self.device, context = c_int(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(self.device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), self.device)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        code = getattr(self.library, name)(*arguments)
        if code != 0:
            text = c_char_p()
            self.library.cuGetErrorName(code, byref(text))
            raise DriverError(f"{name} gives {text.value.decode() if text.value else code}", code)

    @property
    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", text, len(text), self.device)
        return text.value.decode()

    @property
    def architecture(self) -> str:
        major, minor = c_int(), c_int()
        for part, attribute in zip([major, minor], COMPUTE_CAPABILITY):
            self.call("cuDeviceGetAttribute", byref(part), attribute, self.device)
        return f"sm_{major.value}{minor.value}"

    @property
    def cuda_version(self) -> str:
        version = c_int()
        self.call("cuDriverGetVersion", byref(version))
        return f"{version.value // 1000}.{version.value % 1000 // 10}"

    def load(self, image: bytes) -> c_void_p:
        """A cubin, or PTX, which the driver assembles."""
        module, log = c_void_p(), ctypes.create_string_buffer(1 << 14)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log))
        try:
            self.call("cuModuleLoadDataEx", byref(module), image, 2, (c_int * 2)(*JIT_ERROR_LOG), values)
        except DriverError as error:
            raise DriverError(str(error), error.code, log.value.decode(errors="replace")) from None
        return module

    def kernel(self, module: c_void_p, name: str) -> c_void_p:
        function = c_void_p()
        self.call("cuModuleGetFunction", byref(function), module, name.encode())
        return function

    def shared_bytes(self, size: int) -> tuple[ctypes.Array, c_uint64]:
        """Host memory, which can still be read after a kernel has trapped, and its address on the device."""
        host, address = c_void_p(), c_uint64()
        self.call("cuMemHostAlloc", byref(host), c_size_t(max(1, size)), MAP_TO_DEVICE)
        self.call("cuMemHostGetDevicePointer_v2", byref(address), host, 0)
        return (ctypes.c_char * size).from_address(host.value), address

    def free(self, memory: ctypes.Array) -> None:
        self.call("cuMemFreeHost", memory)

    def launch(self, kernel: c_void_p, blocks: int, *arguments: "c_uint | c_uint64") -> None:
        """Starts blocks of one thread each."""
        pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        self.call("cuLaunchKernel", kernel, blocks, 1, 1, 1, 1, 1, 0, None, pointers, None)

    def is_done(self) -> bool:
        try:
            self.call("cuStreamQuery", None)
        except DriverError as error:
            if error.code != NOT_READY:
                raise
            return False
        return True

    def wait(self) -> None:
        self.call("cuCtxSynchronize")
