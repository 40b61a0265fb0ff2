"""Whether Gazebo can render, which its laser needs. It crashes where it cannot, so ask first."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_int, c_uint, c_void_p

from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError

EGL_PLATFORM_DEVICE = 0x313F
MAX_DEVICES = 16


def require_renderer() -> None:
    """Raise `GazeboError` unless the laser can be rendered on this machine."""
    if not (os.environ.get("DISPLAY") or _has_egl_device()):
        raise GazeboError(
            "Gazebo's laser needs OpenGL, and there is no display or EGL driver; on Debian and "
            "Ubuntu, `apt install libegl-mesa0 libgl1-mesa-dri` adds one that needs no GPU"
        )


def _has_egl_device() -> bool:
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        return False
    egl.eglGetProcAddress.restype = egl.eglGetPlatformDisplay.restype = c_void_p
    if not (address := egl.eglGetProcAddress(b"eglQueryDevicesEXT")):
        return False
    devices, count = (c_void_p * MAX_DEVICES)(), c_int(0)
    CFUNCTYPE(c_uint, c_int, c_void_p, POINTER(c_int))(address)(MAX_DEVICES, devices, count)
    for device in devices[: count.value]:
        display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_DEVICE, c_void_p(device), None))
        if egl.eglInitialize(display, None, None):
            return True
    return False
