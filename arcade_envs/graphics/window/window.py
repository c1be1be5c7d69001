"""A resizable window that shows surfaces at a steady rate. Several can be open at once."""

import os
import time
from collections import deque
from weakref import WeakSet

from arcade_envs.graphics.sdl import pygame, quiet_drivers

HEADLESS_DRIVERS = ("offscreen", "dummy", "evdev")
UNREAD_EVENTS = 1024  # the most kept for a window whose events nobody reads
CATCH_UP = 0.05  # seconds of lateness that the next frames make up for

_windows: "WeakSet[Window]" = WeakSet()


def has_display() -> bool:
    """Whether a window would be seen. A driver chosen with SDL_VIDEODRIVER is taken at its word."""
    started = pygame.display.get_init()
    try:
        _start_video()
    except pygame.error:
        return False
    if os.environ.get("SDL_VIDEODRIVER") or pygame.display.get_driver() not in HEADLESS_DRIVERS:
        return True
    if not started:
        pygame.display.quit()
    return False


def _start_video() -> None:
    if not pygame.display.get_init():
        _drop_windows()
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SIGTERM would only close the window
        with quiet_drivers():
            pygame.display.init()


def _drop_windows() -> None:
    """Let go of SDL's windows when other code quits pygame. Each opens again when next used."""
    for window in _windows:
        window._drop()


class Window:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        if not has_display():
            raise OSError("there is no display to open a window on")
        self.closed = False
        self._title, self._size = title, size
        self._fullscreen = False
        self._due = 0.0
        self._unread: deque[pygame.Event] = deque(maxlen=UNREAD_EVENTS)
        self._native: pygame.Window | None = None
        self._open()
        _windows.add(self)

    def show(self, surface: pygame.Surface, fps: float = 60) -> None:
        """Show `surface` as large as fits, and wait until the next frame is due. `fps=0` does not wait."""
        self._pump()
        if self.closed:
            return
        try:
            screen = self._open().get_surface()
        except pygame.error:  # other code restarted pygame's display, which destroys every window
            self._drop()
            screen = self._open().get_surface()
        place = surface.get_rect().fit(screen.get_rect())
        if place.size != screen.get_size():
            screen.fill("black")
        if place.size != surface.get_size():
            crisp = place.width % surface.get_width() == 0 or surface.get_bitsize() < 24
            surface = (pygame.transform.scale if crisp else pygame.transform.smoothscale)(surface, place.size)
        screen.blit(surface, place)
        self._open().flip()
        if fps > 0:
            # Deadlines add up exactly, where pygame's clock rounds to milliseconds and runs at 62.5.
            now = time.perf_counter()
            self._due = max(self._due + 1 / fps, now - CATCH_UP)
            time.sleep(max(self._due - now, 0))

    def events(self) -> list[pygame.Event]:
        """This window's events since the last call, with those of no window, such as a gamepad's."""
        self._pump()
        events = list(self._unread)
        self._unread.clear()
        return events

    def toggle_fullscreen(self) -> None:
        if self.closed:
            return
        native = self._open()
        self._fullscreen = not self._fullscreen
        if self._fullscreen:
            native.set_fullscreen(desktop=True)
        else:
            native.set_windowed()

    def close(self) -> None:
        self.closed = True
        self._drop()
        _windows.discard(self)

    def _open(self) -> pygame.Window:
        _start_video()
        if self._native is None:
            desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(0.92)
            wanted = pygame.Rect((0, 0), self._size)
            fits = wanted.width <= desktop.width and wanted.height <= desktop.height
            self._native = pygame.Window(
                self._title, (wanted if fits else wanted.fit(desktop)).size, resizable=True
            )
            self._fullscreen = False
            pygame.register_quit(_drop_windows)
        return self._native

    def _drop(self) -> None:
        native, self._native = self._native, None
        if native is not None:
            native.destroy()

    def _pump(self) -> None:
        """Hand SDL's one queue of events out to the windows that they belong to."""
        if self.closed:
            return
        self._open()
        for event in pygame.event.get():
            target = getattr(event, "window", None)
            if target is None and event.type == pygame.WINDOWCLOSE and hasattr(event, "window"):
                continue  # it was for another library's window, or one that has gone
            for window in list(_windows):
                if target is None or target is window._native:
                    window._unread.append(event)
                    if event.type in (pygame.WINDOWCLOSE, pygame.QUIT):
                        window.close()
