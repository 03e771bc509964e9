"""A Prefect flow that prepares loans for a model inside BigQuery. Its argument is a service account's key file."""

import json
import sys

import modin.pandas as pd
import ponder.bigquery
from prefect import flow, task


@task
def connect(key_file):
    with open(key_file) as file:
        creds = json.load(file)
    con = ponder.bigquery.connect(creds, schema="LOANS")
    ponder.bigquery.init(con)
    return con


@task
def read_closed_loans(con):
    df = pd.read_sql("LOANS.ACCEPTED", con)
    return df[df.loan_status != "Current"]


@task
def drop_sparse_columns(df):
    percent_null = df.isnull().sum() / df.shape[0] * 100
    return df[df.columns[(percent_null < 50).values]]


@task
def trim_incomes(df):
    low = df.annual_inc.quantile(0.05)
    high = df.annual_inc.quantile(0.95)
    kept = df[(df.annual_inc > low) & (df.annual_inc < high)]
    print("{} outliers removed".format(df.shape[0] - kept.shape[0]))
    return kept


@flow(name="Prepare loans")
def prepare_loans(key_file):
    con = connect(key_file)
    df = trim_incomes(drop_sparse_columns(read_closed_loans(con)))
    golden = pd.get_dummies(df, columns="grade")
    golden.to_sql("LOANS.GOLDENLOANS", con, if_exists="replace", index=False)


if __name__ == "__main__":
    prepare_loans(sys.argv[1])
