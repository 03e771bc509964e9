# format1.json holds this script's facts, as the first release saved them. Neither file may change.
import os
import pandas as pd

con = os.environ["DB_URL"]
loans = pd.read_sql("SELECT * FROM accepted WHERE id > 0", con)
loans = loans.loc[:, loans.isna().mean() < 0.5]
if len(pd.read_sql_table("accepted", con)) > 100:
    loans["note"] = "it's late"
pd.get_dummies(loans, columns=["grade"]).to_sql("golden", con, if_exists="replace", index=False)
