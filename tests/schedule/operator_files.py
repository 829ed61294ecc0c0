"""What the tests of `evowatt schedule` share."""

from pathlib import Path

from support import document, run

HEADER = "id,arrival_s,deadline_s,p0_w,gamma_w,c_w,d_s,delta,t0_s"
MEI = "60,30,100,900,0.5,100"


def put(*lines, name="tasks.csv"):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def schedule(*arguments):
    return document("schedule", *arguments)["result"]


def refusal(*arguments):
    done = run("schedule", *arguments)
    assert done.returncode == 2 and not done.stdout, done.stderr
    return done.stderr


def fit(knob="core_mhz", power="power_w"):
    rows = ("net,500,20,70", "net,1000,11,100", "net,1500,10,200")
    document(
        "plan", put(f"task,{knob},time_s,{power}", *rows, name="s.csv"), "--save-model", "model"
    )
    return put("id,arrival_s,deadline_s,model,runs", "loose,0,5000,net,100", "tight,0,1050,net,100")
