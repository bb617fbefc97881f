SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.analyses (
    id integer NOT NULL,
    study_id integer NOT NULL,
    uid text NOT NULL,
    kind text NOT NULL,
    author text NOT NULL,
    request text NOT NULL,
    result text NOT NULL,
    created_at timestamp without time zone NOT NULL,
    delivered boolean NOT NULL,
    mlflow_run_id text
);
CREATE SEQUENCE public.analyses_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.analyses_id_seq OWNED BY public.analyses.id;
CREATE TABLE public.analysis_runs (
    id integer NOT NULL,
    analysis_id integer NOT NULL,
    run_id integer NOT NULL
);
CREATE SEQUENCE public.analysis_runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.analysis_runs_id_seq OWNED BY public.analysis_runs.id;
CREATE TABLE public.artifacts (
    id integer NOT NULL,
    run_id integer,
    analysis_id integer,
    name text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    pruned_at timestamp without time zone
);
CREATE SEQUENCE public.artifacts_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.artifacts_id_seq OWNED BY public.artifacts.id;
CREATE TABLE public.cells (
    id integer NOT NULL,
    study_id integer NOT NULL,
    configuration_id integer NOT NULL,
    dataset text NOT NULL,
    prior text NOT NULL,
    hyperparameters text NOT NULL
);
CREATE SEQUENCE public.cells_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.cells_id_seq OWNED BY public.cells.id;
CREATE TABLE public.configurations (
    id integer NOT NULL,
    key text NOT NULL,
    problem text NOT NULL,
    model_hash text NOT NULL,
    hypothesis text NOT NULL,
    error_model text NOT NULL,
    variant integer NOT NULL,
    dataset_id integer NOT NULL,
    hyperparameters text NOT NULL,
    probe text,
    observed text
);
CREATE SEQUENCE public.configurations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.configurations_id_seq OWNED BY public.configurations.id;
CREATE TABLE public.criteria (
    id integer NOT NULL,
    run_id integer NOT NULL,
    name text NOT NULL,
    value double precision
);
CREATE SEQUENCE public.criteria_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.criteria_id_seq OWNED BY public.criteria.id;
CREATE TABLE public.datasets (
    id integer NOT NULL,
    identity text NOT NULL,
    credit text NOT NULL,
    rows integer NOT NULL,
    simulated boolean NOT NULL
);
CREATE SEQUENCE public.datasets_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.datasets_id_seq OWNED BY public.datasets.id;
CREATE TABLE public.diagnostics (
    id integer NOT NULL,
    run_id integer NOT NULL,
    name text NOT NULL,
    explanation text NOT NULL,
    value double precision,
    "limit" double precision,
    passed boolean NOT NULL
);
CREATE SEQUENCE public.diagnostics_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.diagnostics_id_seq OWNED BY public.diagnostics.id;
CREATE TABLE public.estimates (
    id integer NOT NULL,
    run_id integer NOT NULL,
    method text NOT NULL,
    note text NOT NULL,
    log_z double precision,
    error double precision
);
CREATE SEQUENCE public.estimates_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.estimates_id_seq OWNED BY public.estimates.id;
CREATE TABLE public.inputs (
    id integer NOT NULL,
    run_id integer NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    digest text NOT NULL
);
CREATE SEQUENCE public.inputs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inputs_id_seq OWNED BY public.inputs.id;
CREATE TABLE public.modes (
    id integer NOT NULL,
    run_id integer NOT NULL,
    place text NOT NULL,
    found_by text NOT NULL,
    log_likelihood double precision,
    share double precision,
    copies double precision NOT NULL
);
CREATE SEQUENCE public.modes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.modes_id_seq OWNED BY public.modes.id;
CREATE TABLE public.notes (
    id integer NOT NULL,
    run_id integer NOT NULL,
    author text NOT NULL,
    text text NOT NULL,
    written_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.notes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notes_id_seq OWNED BY public.notes.id;
CREATE TABLE public.parameter_summaries (
    id integer NOT NULL,
    run_id integer NOT NULL,
    name text NOT NULL,
    unit text NOT NULL,
    mean double precision,
    sd double precision,
    q025 double precision,
    q16 double precision,
    median double precision,
    q84 double precision,
    q975 double precision,
    r_hat double precision,
    ess double precision,
    max_likelihood double precision,
    mode double precision,
    derived boolean
);
CREATE SEQUENCE public.parameter_summaries_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.parameter_summaries_id_seq OWNED BY public.parameter_summaries.id;
CREATE TABLE public.passed_probes (
    id integer NOT NULL,
    run_id integer NOT NULL,
    configuration_key text NOT NULL,
    surroundings text NOT NULL,
    author text NOT NULL,
    draws integer NOT NULL,
    kept boolean NOT NULL,
    passed_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.passed_probes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.passed_probes_id_seq OWNED BY public.passed_probes.id;
CREATE TABLE public.posterior_probes (
    id integer NOT NULL,
    run_id integer NOT NULL,
    probe text NOT NULL
);
CREATE SEQUENCE public.posterior_probes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.posterior_probes_id_seq OWNED BY public.posterior_probes.id;
CREATE TABLE public.runs (
    id integer NOT NULL,
    configuration_id integer NOT NULL,
    uid text NOT NULL,
    key text NOT NULL,
    status text NOT NULL,
    sampler_version text NOT NULL,
    author text NOT NULL,
    host text NOT NULL,
    workspace text NOT NULL,
    settings text NOT NULL,
    versions text NOT NULL,
    attempts integer NOT NULL,
    started_at timestamp without time zone NOT NULL,
    finished_at timestamp without time zone,
    retracted_at timestamp without time zone,
    log_z double precision,
    log_z_error double precision,
    seconds double precision,
    lease_expires double precision,
    likelihood_calls bigint,
    delivered boolean NOT NULL,
    error text NOT NULL,
    retraction text NOT NULL,
    driver text,
    mlflow_run_id text,
    method text DEFAULT 'tempering'::text NOT NULL,
    origin text DEFAULT 'evidence-tracker'::text NOT NULL,
    cpu_seconds double precision,
    source_sha256 text,
    source_uid text,
    seed bigint,
    trusted boolean
);
CREATE SEQUENCE public.runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.searches (
    id integer NOT NULL,
    run_id integer NOT NULL,
    added text NOT NULL,
    calls bigint NOT NULL,
    prior_draws bigint NOT NULL,
    optimisations bigint NOT NULL
);
CREATE SEQUENCE public.searches_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.searches_id_seq OWNED BY public.searches.id;
CREATE TABLE public.studies (
    id integer NOT NULL,
    name text NOT NULL,
    owner text NOT NULL,
    workspace text NOT NULL,
    problem text NOT NULL,
    model_hash text NOT NULL,
    path text NOT NULL,
    signature text NOT NULL,
    settings text NOT NULL,
    seeds text NOT NULL,
    updated_at timestamp without time zone NOT NULL,
    display_names text
);
CREATE SEQUENCE public.studies_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.studies_id_seq OWNED BY public.studies.id;
CREATE TABLE public.study_runs (
    id integer NOT NULL,
    study_id integer NOT NULL,
    run_id integer NOT NULL,
    dataset text NOT NULL,
    prior text NOT NULL,
    role text NOT NULL
);
CREATE SEQUENCE public.study_runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.study_runs_id_seq OWNED BY public.study_runs.id;
CREATE TABLE public.tags (
    id integer NOT NULL,
    run_id integer NOT NULL,
    tag text NOT NULL
);
CREATE SEQUENCE public.tags_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tags_id_seq OWNED BY public.tags.id;
CREATE TABLE public.tracker_version (
    version_num character varying(32) NOT NULL
);
ALTER TABLE ONLY public.analyses ALTER COLUMN id SET DEFAULT nextval('public.analyses_id_seq'::regclass);
ALTER TABLE ONLY public.analysis_runs ALTER COLUMN id SET DEFAULT nextval('public.analysis_runs_id_seq'::regclass);
ALTER TABLE ONLY public.artifacts ALTER COLUMN id SET DEFAULT nextval('public.artifacts_id_seq'::regclass);
ALTER TABLE ONLY public.cells ALTER COLUMN id SET DEFAULT nextval('public.cells_id_seq'::regclass);
ALTER TABLE ONLY public.configurations ALTER COLUMN id SET DEFAULT nextval('public.configurations_id_seq'::regclass);
ALTER TABLE ONLY public.criteria ALTER COLUMN id SET DEFAULT nextval('public.criteria_id_seq'::regclass);
ALTER TABLE ONLY public.datasets ALTER COLUMN id SET DEFAULT nextval('public.datasets_id_seq'::regclass);
ALTER TABLE ONLY public.diagnostics ALTER COLUMN id SET DEFAULT nextval('public.diagnostics_id_seq'::regclass);
ALTER TABLE ONLY public.estimates ALTER COLUMN id SET DEFAULT nextval('public.estimates_id_seq'::regclass);
ALTER TABLE ONLY public.inputs ALTER COLUMN id SET DEFAULT nextval('public.inputs_id_seq'::regclass);
ALTER TABLE ONLY public.modes ALTER COLUMN id SET DEFAULT nextval('public.modes_id_seq'::regclass);
ALTER TABLE ONLY public.notes ALTER COLUMN id SET DEFAULT nextval('public.notes_id_seq'::regclass);
ALTER TABLE ONLY public.parameter_summaries ALTER COLUMN id SET DEFAULT nextval('public.parameter_summaries_id_seq'::regclass);
ALTER TABLE ONLY public.passed_probes ALTER COLUMN id SET DEFAULT nextval('public.passed_probes_id_seq'::regclass);
ALTER TABLE ONLY public.posterior_probes ALTER COLUMN id SET DEFAULT nextval('public.posterior_probes_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
ALTER TABLE ONLY public.searches ALTER COLUMN id SET DEFAULT nextval('public.searches_id_seq'::regclass);
ALTER TABLE ONLY public.studies ALTER COLUMN id SET DEFAULT nextval('public.studies_id_seq'::regclass);
ALTER TABLE ONLY public.study_runs ALTER COLUMN id SET DEFAULT nextval('public.study_runs_id_seq'::regclass);
ALTER TABLE ONLY public.tags ALTER COLUMN id SET DEFAULT nextval('public.tags_id_seq'::regclass);
INSERT INTO public.analyses VALUES (1, 1, '2a579371527147efba15b0f301f7fc99', 'sweep', 'test', '{"a": "free", "b": "zero", "dataset": "data", "vary": {"scale": [0.5, 1]}, "fixed": {}, "max_runs": 0}', '{"title": "ln B of free over zero", "table": [{"scale": 0.5, "log_bayes_factor": 0.3652519036439017, "error": 0.016284572020028205, "ess": 1426.0, "pareto_k": 0.0, "reliable": true, "favours": "free", "label": "barely worth mentioning", "method": "reweighted", "reason": "", "log_z_a": -4.201563695970116, "log_z_a_error": 0.016284572020028205, "log_z_b": -4.566815599614018, "log_z_b_error": 0.0, "run_a": 3, "run_b": 2}, {"scale": 1.0, "log_bayes_factor": 0.43022530384196145, "error": 0.00227433576311452, "ess": 1868.0, "pareto_k": 0.0, "reliable": true, "favours": "free", "label": "barely worth mentioning", "method": "stored run", "reason": "", "log_z_a": -4.136590295772057, "log_z_a_error": 0.00227433576311452, "log_z_b": -4.566815599614018, "log_z_b_error": 0.0, "run_a": 3, "run_b": 2}], "notes": ["The verdict is the same at every reliable point: free (barely worth mentioning).", "The data are simulated."], "columns": ["scale", "log_bayes_factor", "error", "ess", "reliable", "favours", "label", "method"], "headings": {"scale": "scale", "label": "verdict"}, "models": ["free", "zero"], "axes": [["scale", [0.5, 1]]], "scale": "jeffreys", "stored_prior": {"scale": 1.0}, "run_at": [], "changes": [], "failed": []}', '2027-01-01 04:45:10.93345', false, NULL);
INSERT INTO public.analysis_runs VALUES (1, 1, 2);
INSERT INTO public.analysis_runs VALUES (2, 1, 3);
INSERT INTO public.artifacts VALUES (1, 1, NULL, 'chain.nc', '2470b43e043047560a2f34ab94894fd872a7355b7b1cee63ac07a461dd691926', 19279, NULL);
INSERT INTO public.artifacts VALUES (2, 1, NULL, 'diagnostics.png', 'c0c4ca838fbbd13e52d9b5a9ba9d3f69274b8095e6cfebc1fffb43fe0214fe05', 28742, NULL);
INSERT INTO public.artifacts VALUES (3, 1, NULL, 'data.parquet', '2df0350782716209d4621bfe897912a46d7b8fd3db466cd4abba8adcf38cae22', 1336, NULL);
INSERT INTO public.artifacts VALUES (4, 2, NULL, 'chain.nc', '2470b43e043047560a2f34ab94894fd872a7355b7b1cee63ac07a461dd691926', 19279, NULL);
INSERT INTO public.artifacts VALUES (5, 2, NULL, 'diagnostics.png', 'c0c4ca838fbbd13e52d9b5a9ba9d3f69274b8095e6cfebc1fffb43fe0214fe05', 28742, NULL);
INSERT INTO public.artifacts VALUES (6, 2, NULL, 'data.parquet', '2df0350782716209d4621bfe897912a46d7b8fd3db466cd4abba8adcf38cae22', 1336, NULL);
INSERT INTO public.artifacts VALUES (7, 3, NULL, 'chain.nc', '581196d42ac2359a5ef634637e17190979ab70869bdf76d2d44c89d30e632bb3', 214273, NULL);
INSERT INTO public.artifacts VALUES (8, 3, NULL, 'diagnostics.png', 'ed9c0897fc3183d6666d3ad8317127f3e2e0f52e4a9f5f58879d0b3ddd31f116', 62239, NULL);
INSERT INTO public.artifacts VALUES (9, 3, NULL, 'data.parquet', '2df0350782716209d4621bfe897912a46d7b8fd3db466cd4abba8adcf38cae22', 1336, NULL);
INSERT INTO public.artifacts VALUES (10, 4, NULL, 'chain.nc', 'de4027c570eb0923aeaab6ec9a599a6a9018bfa05f9a674f79ef4f56d2d4fec9', 19279, NULL);
INSERT INTO public.artifacts VALUES (11, 4, NULL, 'diagnostics.png', 'd8f074479823488cb1137fe7b35cd7fb0f57256befc159dedb2fe0c503a3d606', 29144, NULL);
INSERT INTO public.artifacts VALUES (12, 4, NULL, 'data.parquet', '2df0350782716209d4621bfe897912a46d7b8fd3db466cd4abba8adcf38cae22', 1336, NULL);
INSERT INTO public.artifacts VALUES (13, NULL, 1, 'sweep.png', 'af5584006548a80a2115009a1f665c0755479bc1392dead4caee2d23e14c34c7', 40552, NULL);
INSERT INTO public.artifacts VALUES (14, NULL, 1, 'sweep.csv', 'd611f1c470dd8dee1aba6345575deb2e1d50a038b60364b0d8b492fd86725bf1', 470, NULL);
INSERT INTO public.cells VALUES (2, 1, 1, 'data', 'default', '{}');
INSERT INTO public.cells VALUES (3, 1, 2, 'data', 'default', '{}');
INSERT INTO public.cells VALUES (4, 1, 3, 'data', 'default', '{}');
INSERT INTO public.configurations VALUES (1, 'dd7c16dbe940bc24bc60a76645df95caad9b6bd747c98f79a6c9292cbd69b812', 'models.py:build', '52a62e45a4df4682e97d8acd783e6732942359b89ff8b129ad2c074e779cb7b1', 'zero', '', 0, 1, '{}', '{"points": [], "log_prior": [0.0], "log_likelihood": [-4.566815599614018]}', '{"size": 3, "unit": "", "power": 1.0, "sums": [3.0, 1.2000000000000002, -0.705762690721059, -0.8391881938159398, -0.1898365628980233, 0.037924131234014724]}');
INSERT INTO public.configurations VALUES (2, '2ddf62cac65f887a1f846a2ad8d1f97a16ba7940584b2e7bc8e112e910b951dd', 'models.py:build', '52a62e45a4df4682e97d8acd783e6732942359b89ff8b129ad2c074e779cb7b1', 'free', '', 0, 1, '{"scale": 1.0}', '{"points": [["mean", [0.1257302210933933, -0.1321048632913019, 0.6404226504432821, 0.10490011715303971, -0.535669373161111, 0.36159505490948474, 1.3040000451301372, 0.9470809631292422, -0.7037352358069926, -1.2654214710460525, -0.6232744625373522]]], "log_prior": [-0.9268425774527694, -0.9276643806572794, -1.1240091188050718, -0.9244405504940334, -1.0624093718760814, -0.9843140250721694, -1.7691465920543727, -1.367419708565579, -1.1665601742628344, -1.7195842828968504, -1.1131740610302854], "log_likelihood": [-4.213337069078129, -4.989307731845744, -3.2607594050853694, -4.268621300022981, -6.604236235111577, -3.6781569104880534, -3.205439640772706, -3.0710162363090108, -7.420886230209481, -10.76501726182871, -7.019345570702913]}', '{"size": 3, "unit": "", "power": 1.0, "sums": [3.0, 1.2000000000000002, -0.705762690721059, -0.8391881938159398, -0.1898365628980233, 0.037924131234014724]}');
INSERT INTO public.configurations VALUES (3, '042d19fe9f9a71b8fb081d69a07edd6c480d7bb7f491fb17f14fe758e64cb6d5', 'models.py:build', '52a62e45a4df4682e97d8acd783e6732942359b89ff8b129ad2c074e779cb7b1', 'one', '', 0, 1, '{}', '{"points": [], "log_prior": [0.0], "log_likelihood": [-3.0668155996140176]}', '{"size": 3, "unit": "", "power": 1.0, "sums": [3.0, 1.2000000000000002, -0.705762690721059, -0.8391881938159398, -0.1898365628980233, 0.037924131234014724]}');
INSERT INTO public.criteria VALUES (1, 1, 'max_log_likelihood', -4.566815599614018);
INSERT INTO public.criteria VALUES (2, 1, 'parameters', 0);
INSERT INTO public.criteria VALUES (3, 1, 'aic', 9.133631199228036);
INSERT INTO public.criteria VALUES (4, 1, 'observations', 3);
INSERT INTO public.criteria VALUES (5, 1, 'bic', 9.133631199228036);
INSERT INTO public.criteria VALUES (6, 1, 'aicc', 9.133631199228036);
INSERT INTO public.criteria VALUES (7, 1, 'max_log_posterior', -4.566815599614018);
INSERT INTO public.criteria VALUES (8, 1, 'log_occam_factor', 0);
INSERT INTO public.criteria VALUES (9, 2, 'max_log_likelihood', -4.566815599614018);
INSERT INTO public.criteria VALUES (10, 2, 'parameters', 0);
INSERT INTO public.criteria VALUES (11, 2, 'aic', 9.133631199228036);
INSERT INTO public.criteria VALUES (12, 2, 'observations', 3);
INSERT INTO public.criteria VALUES (13, 2, 'bic', 9.133631199228036);
INSERT INTO public.criteria VALUES (14, 2, 'aicc', 9.133631199228036);
INSERT INTO public.criteria VALUES (15, 2, 'max_log_posterior', -4.566815599614018);
INSERT INTO public.criteria VALUES (16, 2, 'log_occam_factor', 0);
INSERT INTO public.criteria VALUES (17, 3, 'max_log_likelihood', -3.066815599749711);
INSERT INTO public.criteria VALUES (18, 3, 'parameters', 1);
INSERT INTO public.criteria VALUES (19, 3, 'aic', 8.133631199499423);
INSERT INTO public.criteria VALUES (20, 3, 'observations', 3);
INSERT INTO public.criteria VALUES (21, 3, 'bic', 7.232243488167532);
INSERT INTO public.criteria VALUES (22, 3, 'aicc', 12.133631199499423);
INSERT INTO public.criteria VALUES (23, 3, 'max_log_posterior', -4.360754134469127);
INSERT INTO public.criteria VALUES (24, 3, 'log_occam_factor', -0.9744187259294397);
INSERT INTO public.criteria VALUES (25, 4, 'max_log_likelihood', -3.0668155996140176);
INSERT INTO public.criteria VALUES (26, 4, 'parameters', 0);
INSERT INTO public.criteria VALUES (27, 4, 'aic', 6.133631199228035);
INSERT INTO public.criteria VALUES (28, 4, 'observations', 3);
INSERT INTO public.criteria VALUES (29, 4, 'bic', 6.133631199228035);
INSERT INTO public.criteria VALUES (30, 4, 'aicc', 6.133631199228035);
INSERT INTO public.criteria VALUES (31, 4, 'max_log_posterior', -3.0668155996140176);
INSERT INTO public.criteria VALUES (32, 4, 'log_occam_factor', 0);
INSERT INTO public.datasets VALUES (1, '62a4d1ae887e81ca0c002ada03f0e2af7d23e55753747c42686bfc6bc65d4dac', '', 3, true);
INSERT INTO public.diagnostics VALUES (1, 1, 'kl_divergence', '', 0, NULL, true);
INSERT INTO public.diagnostics VALUES (2, 2, 'kl_divergence', '', 0, NULL, true);
INSERT INTO public.diagnostics VALUES (3, 3, 'precision', '', 0.00227433576311452, 0.05, true);
INSERT INTO public.diagnostics VALUES (4, 3, 'stepping_stone_agreement', '', 0.44634668476125133, 4, true);
INSERT INTO public.diagnostics VALUES (5, 3, 'importance_agreement', '', 1.1418429495043494, 4, true);
INSERT INTO public.diagnostics VALUES (6, 3, 'replica_agreement', '', 0.12142797587643984, 0.4, true);
INSERT INTO public.diagnostics VALUES (7, 3, 'r_hat', '', 1.005393896203281, 1.1, true);
INSERT INTO public.diagnostics VALUES (8, 3, 'effective_sample_size', '', 2048, 400, true);
INSERT INTO public.diagnostics VALUES (9, 3, 'overlap', '', 0.762112797736548, 0.03, true);
INSERT INTO public.diagnostics VALUES (10, 3, 'swap_rate', '', 0.701171875, 0.01, true);
INSERT INTO public.diagnostics VALUES (11, 3, 'missed_peak', '', 0, 0.00227433576311452, true);
INSERT INTO public.diagnostics VALUES (12, 3, 'warm_up_cut_short', '', 0, 0, true);
INSERT INTO public.diagnostics VALUES (13, 3, 'pareto_k', '', -1.7328283570469925, NULL, true);
INSERT INTO public.diagnostics VALUES (14, 3, 'round_trips', '', 897, NULL, true);
INSERT INTO public.diagnostics VALUES (15, 3, 'rungs_used', '', 4, NULL, true);
INSERT INTO public.diagnostics VALUES (16, 3, 'kl_divergence', '', 0.5990563686028256, NULL, true);
INSERT INTO public.diagnostics VALUES (17, 3, 'reference_share', '', 0.5551381277982189, NULL, true);
INSERT INTO public.diagnostics VALUES (18, 3, 'solver_noise', '', 0, NULL, true);
INSERT INTO public.diagnostics VALUES (19, 3, 'attempts', '', 1, NULL, true);
INSERT INTO public.diagnostics VALUES (20, 4, 'kl_divergence', '', 0, NULL, true);
INSERT INTO public.estimates VALUES (1, 1, 'rlr', '', -4.566815599614018, 0);
INSERT INTO public.estimates VALUES (2, 1, 'laplace', '', -4.566815599614018, NULL);
INSERT INTO public.estimates VALUES (3, 2, 'rlr', '', -4.566815599614018, 0);
INSERT INTO public.estimates VALUES (4, 2, 'laplace', '', -4.566815599614018, NULL);
INSERT INTO public.estimates VALUES (5, 3, 'rlr', '', -4.136590295772057, 0.00227433576311452);
INSERT INTO public.estimates VALUES (6, 3, 'stepping_stone', '', -4.130703020817278, 0.014346638575049635);
INSERT INTO public.estimates VALUES (7, 3, 'thermodynamic', '', -4.179406727045801, 0.020674439759725632);
INSERT INTO public.estimates VALUES (8, 3, 'importance', '', -4.134215317531861, 0.0017822604901759553);
INSERT INTO public.estimates VALUES (9, 3, 'laplace', '', -4.1349627818243935, NULL);
INSERT INTO public.estimates VALUES (10, 4, 'rlr', '', -3.0668155996140176, 0);
INSERT INTO public.estimates VALUES (11, 4, 'laplace', '', -3.0668155996140176, NULL);
INSERT INTO public.modes VALUES (1, 3, '{"mean": 0.7499863003788373}', '["audit", "likelihood maximum", "prior draws", "scan", "wide draws"]', -3.160575874611409, 1, 1);
INSERT INTO public.notes VALUES (1, 3, 'test', 'Checked.', '2027-01-01 04:45:14.96976');
INSERT INTO public.parameter_summaries VALUES (1, 3, 'mean', '', 0.7423414914232783, 0.5018032003944068, -0.2666202688918279, 0.2613494289707668, 0.7451821402402569, 1.235726569795504, 1.726314758257931, 1.005393896203281, 2048, 1.0000095111353697, 0.7500287266091893, NULL);
INSERT INTO public.runs VALUES (1, 1, '49cb1c78665d44c4aa0b61c685edaf2b', '41dd748d87a997c791da85489c2edb47d1f1e331330e6fef87876b47da8b09b4', 'finished', '2', 'test', 'test', '867f50d4b3b24d49902b21da336e3894', '{"precision": 0.05, "max_calls": 20000000, "particles": 1000, "preset": "paper", "chain_megabytes": 0.5}', '{"evidence-tracker": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "pandas": "3.1.2", "python": "3.11.7", "platform": "Linux x86_64"}', 1, '2027-01-01 04:45:00.808213', '2027-01-01 04:45:01.42779', NULL, -4.566815599614018, 0, 0.014752025999769103, 1798778730.812459, 1, false, '', '', NULL, NULL, 'paper', 'evidence-tracker', 0.014751247000000411, NULL, NULL, 1, true);
INSERT INTO public.runs VALUES (2, 1, '5e15ad43165640d8ad168ec0eea2a6f4', '740fb6cb8bf3ae9afbc4abc6d5407511fdd6bf57fbef4bf0b1a4420e0c498a7e', 'finished', '2', 'test', 'test', '867f50d4b3b24d49902b21da336e3894', '{"precision": 0.05, "max_calls": 20000000, "particles": 1000, "preset": "default", "chain_megabytes": 0.5}', '{"evidence-tracker": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "pandas": "3.1.2", "python": "3.11.7", "platform": "Linux x86_64"}', 1, '2027-01-01 04:45:04.985814', '2027-01-01 04:45:05.638669', NULL, -4.566815599614018, 0, 0.014803291000134777, 1798778734.990263, 1, false, '', '', NULL, NULL, 'tempering', 'evidence-tracker', 0.01480257500000004, NULL, NULL, 1, true);
INSERT INTO public.runs VALUES (3, 2, 'd63524ad049f4dab9885d7f51a21be70', '884d956f97f14a8b3552f427fccea78083063ab68b30a3b3c284fcd6388afb2c', 'finished', '2', 'test', 'test', '867f50d4b3b24d49902b21da336e3894', '{"precision": 0.05, "max_calls": 20000000, "particles": 1000, "preset": "default", "chain_megabytes": 0.5}', '{"evidence-tracker": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "pandas": "3.1.2", "python": "3.11.7", "platform": "Linux x86_64"}', 1, '2027-01-01 04:45:05.648721', '2027-01-01 04:45:06.085162', NULL, -4.136590295772057, 0.00227433576311452, 0.2265539379995971, 1798778735.650371, 77604, false, '', '', NULL, NULL, 'tempering', 'evidence-tracker', 0.226544026, NULL, NULL, 1, true);
INSERT INTO public.runs VALUES (4, 3, '053d581340d84c608b03ff12e764c942', '4701b44de20951e42e268c5b860ff2bdfdd4f98f0b9a225969eed4c448d1e6a7', 'finished', '2', 'test', 'test', '867f50d4b3b24d49902b21da336e3894', '{"precision": 0.05, "max_calls": 20000000, "particles": 1000, "preset": "default", "chain_megabytes": 0.5}', '{"evidence-tracker": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "pandas": "3.1.2", "python": "3.11.7", "platform": "Linux x86_64"}', 1, '2027-01-01 04:45:06.096748', '2027-01-01 04:45:06.282371', '2027-01-01 04:45:16.196386', -3.0668155996140176, 0, 0.0038337389996740967, 1798778736.098354, 1, false, '', 'Mistaken.', NULL, NULL, 'tempering', 'evidence-tracker', 0.0038330969999997855, NULL, NULL, 1, true);
INSERT INTO public.searches VALUES (1, 3, '[0.0, 0.0, 0.0]', 36721, 13000, 51);
INSERT INTO public.studies VALUES (1, 'kept', 'test', '867f50d4b3b24d49902b21da336e3894', 'models.py:build', '52a62e45a4df4682e97d8acd783e6732942359b89ff8b129ad2c074e779cb7b1', 'study.toml', '09fe10883b768359693f444f532251278058862b70a7d09225d37d3c1564bc3d', '{"precision": 0.05, "max_calls": 20000000, "particles": 1000, "preset": "default", "chain_megabytes": 0.5}', '[1]', '2027-01-01 04:45:04.972374', NULL);
INSERT INTO public.study_runs VALUES (1, 1, 1, 'data', 'default', 'former');
INSERT INTO public.study_runs VALUES (2, 1, 2, 'data', 'default', 'planned');
INSERT INTO public.study_runs VALUES (3, 1, 3, 'data', 'default', 'planned');
INSERT INTO public.study_runs VALUES (4, 1, 4, 'data', 'default', 'planned');
INSERT INTO public.tags VALUES (1, 3, 'paper');
INSERT INTO public.tracker_version VALUES ('0002');
SELECT pg_catalog.setval('public.analyses_id_seq', 1, true);
SELECT pg_catalog.setval('public.analysis_runs_id_seq', 2, true);
SELECT pg_catalog.setval('public.artifacts_id_seq', 14, true);
SELECT pg_catalog.setval('public.cells_id_seq', 4, true);
SELECT pg_catalog.setval('public.configurations_id_seq', 3, true);
SELECT pg_catalog.setval('public.criteria_id_seq', 32, true);
SELECT pg_catalog.setval('public.datasets_id_seq', 3, true);
SELECT pg_catalog.setval('public.diagnostics_id_seq', 20, true);
SELECT pg_catalog.setval('public.estimates_id_seq', 11, true);
SELECT pg_catalog.setval('public.inputs_id_seq', 1, false);
SELECT pg_catalog.setval('public.modes_id_seq', 1, true);
SELECT pg_catalog.setval('public.notes_id_seq', 1, true);
SELECT pg_catalog.setval('public.parameter_summaries_id_seq', 1, true);
SELECT pg_catalog.setval('public.passed_probes_id_seq', 1, false);
SELECT pg_catalog.setval('public.posterior_probes_id_seq', 1, false);
SELECT pg_catalog.setval('public.runs_id_seq', 4, true);
SELECT pg_catalog.setval('public.searches_id_seq', 1, true);
SELECT pg_catalog.setval('public.studies_id_seq', 2, true);
SELECT pg_catalog.setval('public.study_runs_id_seq', 4, true);
SELECT pg_catalog.setval('public.tags_id_seq', 1, true);
ALTER TABLE ONLY public.analyses
    ADD CONSTRAINT pk_analyses PRIMARY KEY (id);
ALTER TABLE ONLY public.analysis_runs
    ADD CONSTRAINT pk_analysis_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT pk_artifacts PRIMARY KEY (id);
ALTER TABLE ONLY public.cells
    ADD CONSTRAINT pk_cells PRIMARY KEY (id);
ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT pk_configurations PRIMARY KEY (id);
ALTER TABLE ONLY public.criteria
    ADD CONSTRAINT pk_criteria PRIMARY KEY (id);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT pk_datasets PRIMARY KEY (id);
ALTER TABLE ONLY public.diagnostics
    ADD CONSTRAINT pk_diagnostics PRIMARY KEY (id);
ALTER TABLE ONLY public.estimates
    ADD CONSTRAINT pk_estimates PRIMARY KEY (id);
ALTER TABLE ONLY public.inputs
    ADD CONSTRAINT pk_inputs PRIMARY KEY (id);
ALTER TABLE ONLY public.modes
    ADD CONSTRAINT pk_modes PRIMARY KEY (id);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT pk_notes PRIMARY KEY (id);
ALTER TABLE ONLY public.parameter_summaries
    ADD CONSTRAINT pk_parameter_summaries PRIMARY KEY (id);
ALTER TABLE ONLY public.passed_probes
    ADD CONSTRAINT pk_passed_probes PRIMARY KEY (id);
ALTER TABLE ONLY public.posterior_probes
    ADD CONSTRAINT pk_posterior_probes PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.searches
    ADD CONSTRAINT pk_searches PRIMARY KEY (id);
ALTER TABLE ONLY public.studies
    ADD CONSTRAINT pk_studies PRIMARY KEY (id);
ALTER TABLE ONLY public.study_runs
    ADD CONSTRAINT pk_study_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT pk_tags PRIMARY KEY (id);
ALTER TABLE ONLY public.tracker_version
    ADD CONSTRAINT tracker_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.analyses
    ADD CONSTRAINT uq_analyses_uid UNIQUE (uid);
ALTER TABLE ONLY public.analysis_runs
    ADD CONSTRAINT uq_analysis_runs_analysis_id_run_id UNIQUE (analysis_id, run_id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT uq_artifacts_analysis_id_name UNIQUE (analysis_id, name);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT uq_artifacts_run_id_name UNIQUE (run_id, name);
ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT uq_configurations_key_variant UNIQUE (key, variant);
ALTER TABLE ONLY public.criteria
    ADD CONSTRAINT uq_criteria_run_id_name UNIQUE (run_id, name);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT uq_datasets_identity UNIQUE (identity);
ALTER TABLE ONLY public.estimates
    ADD CONSTRAINT uq_estimates_run_id_method UNIQUE (run_id, method);
ALTER TABLE ONLY public.parameter_summaries
    ADD CONSTRAINT uq_parameter_summaries_run_id_name UNIQUE (run_id, name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT uq_runs_configuration_id_key UNIQUE (configuration_id, key);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT uq_runs_uid UNIQUE (uid);
ALTER TABLE ONLY public.studies
    ADD CONSTRAINT uq_studies_name_owner_workspace UNIQUE (name, owner, workspace);
ALTER TABLE ONLY public.study_runs
    ADD CONSTRAINT uq_study_runs_study_id_run_id UNIQUE (study_id, run_id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT uq_tags_run_id_tag UNIQUE (run_id, tag);
CREATE INDEX ix_analyses_study_id ON public.analyses USING btree (study_id);
CREATE INDEX ix_artifacts_sha256 ON public.artifacts USING btree (sha256);
CREATE INDEX ix_cells_study_id ON public.cells USING btree (study_id);
CREATE INDEX ix_configurations_model_hash_hypothesis_error_model ON public.configurations USING btree (model_hash, hypothesis, error_model);
CREATE INDEX ix_diagnostics_run_id ON public.diagnostics USING btree (run_id);
CREATE INDEX ix_inputs_run_id ON public.inputs USING btree (run_id);
CREATE INDEX ix_modes_run_id ON public.modes USING btree (run_id);
CREATE INDEX ix_notes_run_id ON public.notes USING btree (run_id);
CREATE INDEX ix_passed_probes_run_id ON public.passed_probes USING btree (run_id);
CREATE INDEX ix_posterior_probes_run_id ON public.posterior_probes USING btree (run_id);
CREATE INDEX ix_runs_author ON public.runs USING btree (author);
CREATE INDEX ix_runs_delivered ON public.runs USING btree (delivered);
CREATE INDEX ix_runs_started_at ON public.runs USING btree (started_at);
CREATE INDEX ix_runs_status ON public.runs USING btree (status);
CREATE INDEX ix_searches_run_id ON public.searches USING btree (run_id);
CREATE INDEX ix_study_runs_run_id ON public.study_runs USING btree (run_id);
CREATE INDEX ix_tags_tag ON public.tags USING btree (tag);
ALTER TABLE ONLY public.analyses
    ADD CONSTRAINT fk_analyses_study_id FOREIGN KEY (study_id) REFERENCES public.studies(id);
ALTER TABLE ONLY public.analysis_runs
    ADD CONSTRAINT fk_analysis_runs_analysis_id FOREIGN KEY (analysis_id) REFERENCES public.analyses(id);
ALTER TABLE ONLY public.analysis_runs
    ADD CONSTRAINT fk_analysis_runs_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT fk_artifacts_analysis_id FOREIGN KEY (analysis_id) REFERENCES public.analyses(id);
ALTER TABLE ONLY public.artifacts
    ADD CONSTRAINT fk_artifacts_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.cells
    ADD CONSTRAINT fk_cells_configuration_id FOREIGN KEY (configuration_id) REFERENCES public.configurations(id);
ALTER TABLE ONLY public.cells
    ADD CONSTRAINT fk_cells_study_id FOREIGN KEY (study_id) REFERENCES public.studies(id);
ALTER TABLE ONLY public.configurations
    ADD CONSTRAINT fk_configurations_dataset_id FOREIGN KEY (dataset_id) REFERENCES public.datasets(id);
ALTER TABLE ONLY public.criteria
    ADD CONSTRAINT fk_criteria_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.diagnostics
    ADD CONSTRAINT fk_diagnostics_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.estimates
    ADD CONSTRAINT fk_estimates_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.inputs
    ADD CONSTRAINT fk_inputs_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.modes
    ADD CONSTRAINT fk_modes_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT fk_notes_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.parameter_summaries
    ADD CONSTRAINT fk_parameter_summaries_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.passed_probes
    ADD CONSTRAINT fk_passed_probes_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.posterior_probes
    ADD CONSTRAINT fk_posterior_probes_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_configuration_id FOREIGN KEY (configuration_id) REFERENCES public.configurations(id);
ALTER TABLE ONLY public.searches
    ADD CONSTRAINT fk_searches_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.study_runs
    ADD CONSTRAINT fk_study_runs_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.study_runs
    ADD CONSTRAINT fk_study_runs_study_id FOREIGN KEY (study_id) REFERENCES public.studies(id);
ALTER TABLE ONLY public.tags
    ADD CONSTRAINT fk_tags_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
