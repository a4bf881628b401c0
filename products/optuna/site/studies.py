import optuna

for name in ("parabola", "abandoned"):
    sampler = optuna.samplers.RandomSampler(seed=1)
    study = optuna.create_study(study_name=name, storage="sqlite:///studies.db", sampler=sampler)
    study.optimize(lambda trial: trial.suggest_float("x", -5, 5) ** 2 + trial.suggest_int("y", 0, 9), n_trials=10)
