"""A followed script must not notice the copies of it that framecheck asks."""
import sys
from pathlib import Path

import pytest

from helpers import conda_environment, execute, exhaustive, need_program, run

APIS = {"ruby": "Thread#backtrace/whole", "python": "traceback.extract_stack/limit"}
SCRIPTS = {
    # What connection pools do: a forked child closes the connections that it inherited.
    "ruby fork hook": """
require "socket"
CLIENT, SERVER = UNIXSocket.pair
module Tracker
  def _fork
    pid = super
    CLIENT.puts("QUIT") if pid == 0
    pid
  end
end
Process.singleton_class.prepend(Tracker)
[1].zip([2]) { CLIENT.puts("SELECT") }
puts SERVER.gets
""",
    "ruby trap": """
signals = 0
trap("CHLD") { signals += 1 }
[1].each { [2].map { sleep 0.1 } }
puts signals
""",
    "ruby wait": """
child = spawn("cat", in: (pipe = IO.pipe)[0])
waiter = Thread.new { Process.wait }
sleep 0.1
[1].each { [2].map { 3 } }
pipe[1].close
puts waiter.value == child
""",
    "ruby buffered output": """
print "still in the buffer"
[1].each { [2].map { 3 } }
IO.for_fd(1, autoclose: false).syswrite("written first, ")
""",
    "python wait": """
import os, subprocess, threading, time
child, ended = subprocess.Popen("cat", stdin=subprocess.PIPE), []
waiter = threading.Thread(target=lambda: ended.append(os.wait()[0]))
waiter.start()
time.sleep(0.1)
class Table:
    def __getitem__(self, _): return list(each for each in [1])
Table()[0]
child.stdin.close()
waiter.join()
print(ended == [child.pid])
""",
    "python signal and hooks": """
import posix, signal, sys
seen = []
signal.signal(signal.SIGCHLD, lambda *_: seen.append("signal"))
sys.addaudithook(lambda event, _: event == "os.fork" and seen.append(event))
posix.register_at_fork(before=lambda: seen.append("handler"))
class Table:
    def __getitem__(self, _): return list(each for each in [1])
Table()[0]
print(seen)
""",
    # A fork destroys the objects that belong to the other threads.
    "python finaliser": """
import os, socket, threading
client, server = socket.socketpair()
class Connection:
    def __del__(self): os.write(client.fileno(), b"QUIT")
own, opened, done = threading.local(), threading.Event(), threading.Event()
def hold():
    own.connection = Connection()
    opened.set(), done.wait()
threading.Thread(target=hold).start()
opened.wait()
class Table:
    def __getitem__(self, _): client.send(b"READ")
Table()[0]
print(server.recv(4))
done.set()
"""}


def assert_unnoticed(interpreter, name):
    language = name.split()[0]
    Path("script").write_text(SCRIPTS[name])
    alone = execute(interpreter, "script", expect=0)
    followed = run("check", f"{language}:{interpreter}", "--api", APIS[language], "--", "script",
                   expect=0)
    assert alone.stdout and followed.stdout.startswith(alone.stdout)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_prints_what_it_prints_alone(name):
    assert_unnoticed(need_program("ruby") if name.startswith("ruby") else sys.executable, name)


@pytest.mark.parametrize("language, version", [
    exhaustive("ruby", "2.7.2"), exhaustive("ruby", "3.3.6"), exhaustive("ruby", "4.0.6"),
    exhaustive("python", "3.10.13"), exhaustive("python", "3.13.0"),
    exhaustive("python", "3.14.8")])
def test_so_does_a_script_in_other_versions(language, version):
    for name in SCRIPTS:
        if name.startswith(language):
            assert_unnoticed(conda_environment(language, version) / "bin" / language, name)
